#include <algorithm>
#include <cmath>
#include <fstream>
#include <map>
#include <mutex>

#include "base/errors.h"
#include "base/outputs.h"
#include "base/text.h"
#include "haarvest/media.h"
#include "media/codecs.h"
#include "media/vips.h"

namespace haarvest {
namespace {

namespace fs = std::filesystem;

/// BMP has no metadata, but four bytes for its writer's own use.
constexpr std::size_t kBmpMarkAt = 6;

constexpr std::array kQualities{95, 92, 88, 82, 75, 65, 55, 45, 35};

std::string bmp_mark(OutputKind kind) {
  return "hv" + mark_of(kind).substr(mark_of(kind).find(' ') + 1, 2);
}

/// The name by which libvips knows the format.
std::string usual_extension(const std::string& extension) {
  std::string own = lower_case(extension);
  if (is_among(own, {".jpeg", ".jpe", ".jfif"})) return ".jpg";
  if (own == ".tiff") return ".tif";
  if (own == ".heif") return ".heic";
  return own == ".dib" ? ".bmp" : own;
}

bool is_pnm(const std::string& format) { return is_among(format, {".pgm", ".ppm", ".pnm"}); }

/// As in JPEG 2000 and JPEG XL files.
std::string box_of(std::string_view type, std::string_view content) {
  std::string box;
  for (const unsigned shift : {24U, 16U, 8U, 0U})
    box += static_cast<char>((content.size() + 8) >> shift);
  return box.append(type).append(content);
}

/// For the formats in which libvips writes no XMP.
void add_mark(std::string& bytes, const std::string& format, OutputKind kind) {
  using namespace std::string_literals;
  const std::string mark = mark_of(kind);
  if (format == ".bmp") bytes.replace(kBmpMarkAt, 4, bmp_mark(kind));
  if (is_pnm(format)) bytes.insert(3, "#" + mark + "\n");
  if (format == ".gif")
    bytes.insert(bytes.size() - 1, "\x21\xFE"s + static_cast<char>(mark.size()) + mark + '\0');
  if (format == ".jxl" && bytes.starts_with("\xFF\x0A"))
    bytes =
        box_of("JXL ", "\r\n\x87\n") + box_of("ftyp", "jxl \0\0\0\0jxl "s) + box_of("jxlc", bytes);
  if (format == ".jxl" || format == ".jp2") bytes += box_of("free", mark);
}

std::string settings_for(const std::string& format, const Packing& like, int quality) {
  const bool is_copy = like.bytes > 0;
  if (format == ".jpg" && like.is_preview) return "[Q=70,optimize_coding,strip]";
  if (format == ".jpg" && is_copy)
    return fmt::format("[Q={},optimize_coding,subsample_mode={}]", quality,
                       like.halves_colour ? "on" : "off");
  if (format == ".tif" && !like.is_lossless) return fmt::format("[compression=jpeg,Q={}]", quality);
  if (format == ".tif") return is_copy ? "[compression=deflate]" : "[compression=lzw]";
  if (format == ".png" && like.has_palette) return "[palette,dither=0]";
  // The thorough settings take five times as long, so a copy gets them only if it is too large.
  if (format == ".png")
    return quality == kQualities[0] ? "[compression=2,filter=sub]" : "[filter=all]";
  if (format == ".webp" && like.is_lossless) return "[lossless]";
  if (format == ".gif") return "[dither=0]";
  if (format == ".avif") return fmt::format("[Q={},effort=1]", quality);
  return is_pnm(format) ? "[strip]" : fmt::format("[Q={}]", quality);
}

std::string saved(const vips::Image& image, const std::string& format,
                  const std::string& settings) {
  vips::need_workers();
  void* buffer = nullptr;
  std::size_t size = 0;
  const int status =
      vips_image_write_to_buffer(image.get(), (format + settings).c_str(), &buffer, &size, nullptr);
  const std::unique_ptr<void, void (*)(void*)> owner(buffer, g_free);
  if (status != 0)
    fail("cannot write this picture as '{}' ({}); use .png", format, vips::take_error());
  return {static_cast<const char*>(buffer), size};
}

/// At a quality that makes it about as large as the original. Each step down of the lossy formats'
/// scales takes roughly the same share off the size.
std::string saved_like(const vips::Image& image, const std::string& format, const Packing& like) {
  constexpr double kStep = 1.25;
  constexpr double kHeaderBytes = 1000;
  std::size_t step = 0;
  while (true) {
    const std::string settings = settings_for(format, like, kQualities[step]);
    std::string bytes = saved(image, format, settings);
    const double excess =
        static_cast<double>(bytes.size()) / (static_cast<double>(like.bytes) + kHeaderBytes);
    if (like.bytes == 0 || excess <= kStep || step + 1 == kQualities.size() ||
        settings == settings_for(format, like, 0))
      return bytes;
    step = std::min(
        step + static_cast<std::size_t>(std::max(std::log(excess) / std::log(kStep) - 1, 1.0)),
        kQualities.size() - 1);
  }
}

Raster with_alpha(const Layers& layers) {
  const Raster& colour = layers.colour;
  Raster all = colour.bands == 1 ? colour.with_bands({0, 0}) : colour.with_bands({0, 1, 2, 0});
  for (std::size_t i = 0; i < layers.alpha.samples.size(); ++i)
    all.samples[i * all.bands + colour.bands] = layers.alpha.samples[i];
  return all;
}

/// It borrows the samples.
template <typename Sample>
vips::Image image_over(const RasterOf<Sample>& raster) {
  constexpr bool kIsDeep = sizeof(Sample) > 1;
  vips::Image image(vips_image_new_from_memory(
      raster.samples.data(), raster.samples.size() * sizeof(Sample), raster.size.width,
      raster.size.height, raster.bands, kIsDeep ? VIPS_FORMAT_USHORT : VIPS_FORMAT_UCHAR));
  if (!image) fail("cannot write this picture: {}", vips::take_error());
  if (raster.bands >= 3) {
    image->Type = kIsDeep ? VIPS_INTERPRETATION_RGB16 : VIPS_INTERPRETATION_sRGB;
  } else {
    image->Type = kIsDeep ? VIPS_INTERPRETATION_GREY16 : VIPS_INTERPRETATION_B_W;
  }
  return image;
}

}  // namespace

bool holds_profile(const std::string& extension) {
  return is_among(usual_extension(extension), {".jpg", ".png", ".tif", ".webp", ".heic", ".avif"});
}

bool holds_alpha(const std::string& extension) {
  return is_among(usual_extension(extension),
                  {".png", ".tif", ".webp", ".gif", ".heic", ".avif", ".jxl"});
}

bool can_copy_as(const std::string& extension) {
  const std::string format = usual_extension(extension);
  if (is_among(format, {".jpg", ".png", ".tif", ".bmp"})) return true;
  if (!is_pnm(format) && !is_among(format, {".webp", ".gif", ".heic", ".avif", ".jp2", ".jxl"}))
    return false;
  // Which encoders libvips has, and libheif within it, depends on how they were built.
  static std::mutex mutex;
  static std::map<std::string, bool> tried;
  const std::scoped_lock hold(mutex);
  const auto [result, is_new] = tried.try_emplace(format, true);
  try {
    if (is_new) encode_layers({Raster({64, 64}, 3)}, format, std::nullopt);
  } catch (const Error&) {
    result->second = false;
  }
  return result->second;
}

std::string encode_layers(const Layers& layers, const std::string& extension,
                          std::optional<OutputKind> kind, const Packing& like) {
  if (layers.colour.empty()) fail("cannot write an empty picture");
  vips::start();
  const std::string format = usual_extension(extension);
  const Raster joined = layers.alpha.empty() ? Raster() : with_alpha(layers);
  const Raster& pixels = layers.alpha.empty() ? layers.colour : joined;
  const vips::Image image = layers.deep.empty() ? image_over(pixels) : image_over(layers.deep);
  if (like.bytes > 0) {
    image->Xres = like.pixels_per_millimetre[0];
    image->Yres = like.pixels_per_millimetre[1];
  }
  const auto set = [&](const char* name, const std::string& bytes) {
    vips_image_set_blob_copy(image.get(), name, bytes.data(), bytes.size());
  };
  if (!layers.profile.empty()) set(VIPS_META_ICC_NAME, layers.profile);
  // An editor that saves the picture again puts its own name here.
  if (kind)
    set(VIPS_META_XMP_NAME,
        fmt::format(R"(<x:xmpmeta xmlns:x="adobe:ns:meta/" x:xmptk="{}"/>)", mark_of(*kind)));
  std::string bytes = format == ".bmp" ? vips::encode_bmp(pixels) : saved_like(image, format, like);
  constexpr std::size_t kPngHeader = 33;
  if (format == ".png") bytes.insert(kPngHeader, layers.png_chunks);
  if (kind) add_mark(bytes, format, *kind);
  return bytes;
}

std::optional<OutputKind> kind_of_picture(const fs::path& file) {
  constexpr int kEnd = 32;
  std::string ends(std::size_t{2} * kEnd, '\0');
  std::ifstream in(file, std::ios::binary);
  in.read(ends.data(), kEnd).seekg(-kEnd, std::ios::end).read(&ends[kEnd], kEnd);
  for (const OutputKind kind : {OutputKind::kDrawing, OutputKind::kRedacted, OutputKind::kCutout}) {
    if (ends.starts_with("BM") && ends.substr(kBmpMarkAt, 4) == bmp_mark(kind)) return kind;
  }
  try {
    return kind_marked_in(vips::metadata_of(file, VIPS_META_XMP_NAME) + ends);
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace haarvest
