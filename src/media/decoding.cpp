#include <tiffio.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <memory>

#include "base/bytes.h"
#include "base/errors.h"
#include "base/files.h"
#include "base/installation.h"
#include "base/text.h"
#include "haarvest/media.h"
#include "image/depth.h"
#include "image/warp.h"
#include "media/codecs.h"
#include "media/quick_start.h"
#include "media/vips.h"

namespace haarvest {
namespace {

namespace fs = std::filesystem;

using vips::Image;
using vips::Unreference;

constexpr const char* kJpeg = "jpegload_source";
constexpr const char* kMagick = "magickload_buffer";

std::string first_bytes(const fs::path& file) {
  std::string bytes(8, '\0');
  std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes));
  return bytes;
}

[[noreturn]] void fail_to_decode() {
  if (const std::string reason = vips::take_error(); reason.find("limit") != std::string::npos)
    fail("is past a limit of the library that reads its format ({}); save it as PNG", reason);
  fail("is cut off or damaged, or a rare variant of its format; replace it or remove it");
}

/// libvips sorts all its loaders for each search, which takes longer than decoding a small file.
const char* common_loader(std::string_view start) {
  if (start.starts_with("\xFF\xD8")) return kJpeg;
  return start.starts_with("\x89PNG\r\n") ? "pngload_source" : nullptr;
}

/// Null for what is no picture. libvips would also render documents, and hand anything at all to
/// ImageMagick, which is needed only for packed BMP, PAM and Sun's rasters.
const char* loader_for(VipsSource* source, const fs::path& file) {
  const std::string start = first_bytes(file);
  if (const char* common = common_loader(start)) return common;
  const char* loader = vips_foreign_find_load_source(source);
  for (const char* kind : {"Tiff", "Webp", "Ppm", "Jp2k", "Heif", "Nsgif", "Jxl"}) {
    if (loader != nullptr && std::strstr(loader, kind) != nullptr) return loader;
  }
  vips_error_clear();
  // A TIFF is told by its directory, which may have been at the end.
  if (start.starts_with("II*") || start.starts_with(std::string_view("MM\0*", 4))) fail_to_decode();
  const bool is_plain =
      start.starts_with("BM") || start.starts_with("P7") || start.starts_with("\x59\xA6\x6A\x95");
  return is_plain ? kMagick : nullptr;
}

/// Reads only the header. The format is told from the content. `shrink` becomes 1 unless it is a
/// JPEG.
Image load(const fs::path& file, int& shrink) {
  const std::unique_ptr<VipsSource, Unreference> source(vips_source_new_from_file(file.c_str()));
  const char* loader = source ? loader_for(source.get(), file) : nullptr;
  if (loader == nullptr) {
    fail("is no picture, or one in a format that cannot be read here; replace it or remove it");
  }
  VipsImage* opened = nullptr;
  if (loader != kJpeg) shrink = 1;
  if (shrink > 1) {
    vips_call(loader, source.get(), &opened, "access", VIPS_ACCESS_SEQUENTIAL, "fail_on",
              VIPS_FAIL_ON_ERROR, "shrink", shrink, nullptr);
  } else if (loader != kMagick) {
    vips_call(loader, source.get(), &opened, "access", VIPS_ACCESS_SEQUENTIAL, "fail_on",
              VIPS_FAIL_ON_ERROR, nullptr);
  }
  // libvips has no reader of its own for TIFF with 10, 12 or 14 bits to a sample, either.
  const bool needs_magick =
      loader == kMagick || (opened == nullptr && std::strstr(loader, "Tiff") != nullptr);
  if (VipsBlob* bytes = needs_magick ? vips_source_map_blob(source.get()) : nullptr) {
    vips_call(kMagick, bytes, &opened, "access", VIPS_ACCESS_SEQUENTIAL, nullptr);
    vips_area_unref(VIPS_AREA(bytes));
  }
  if (opened == nullptr) fail_to_decode();
  return Image(opened);
}

/// Without `for_pixels`, only the header is to be relied on.
Image open_picture(const fs::path& file, int& shrink, bool for_pixels) {
  vips::start();
  Image image = first_bytes(file).starts_with("BM") ? vips::open_bmp(file, true) : nullptr;
  const bool is_bmp = image != nullptr;
  if (!is_bmp) image = load(file, shrink);
  if (std::int64_t{image->Xsize} * image->Ysize > 1 << 30 ||
      std::max(image->Xsize, image->Ysize) > 1 << 20) {
    fail(
        "is over the limit of 1,073 megapixels, or of 1,048,576 on a side; shrink it or cut it up");
  }
  if (!is_bmp || !for_pixels) return image;
  shrink = 1;
  image = vips::open_bmp(file, false);
  return image ? std::move(image) : load(file, shrink);
}

std::unique_ptr<TIFF, void (*)(TIFF*)> open_tiff(const fs::path& file) {
  return {TIFFOpen(file.c_str(), "r"), TIFFClose};
}

/// The band after the colours is transparency in every format but TIFF, where it may as well be
/// near infrared, and the file says which.
std::optional<int> alpha_band(const fs::path& file, int bands) {
  const int colours = bands < 3 ? 1 : 3;
  if (bands == colours) return std::nullopt;
  const std::string start = first_bytes(file);
  if (!start.starts_with("II") && !start.starts_with("MM")) return colours;
  const auto tiff = open_tiff(file);
  std::uint16_t count = 0;
  const std::uint16_t* meanings = nullptr;
  if (!tiff || TIFFGetField(tiff.get(), TIFFTAG_EXTRASAMPLES, &count, &meanings) == 0)
    return std::nullopt;
  for (int extra = 0; extra < count; ++extra) {
    if (meanings[extra] != EXTRASAMPLE_UNSPECIFIED) return std::max(bands - count + extra, colours);
  }
  return std::nullopt;
}

/// Of a WebP or TIFF file.
bool is_lossless(const fs::path& file) {
  if (first_bytes(file).starts_with("RIFF")) {
    const std::string webp = read_file(file);
    return webp.find("VP8L") < webp.find("VP8 ");
  }
  if (!lower_extension(file).starts_with(".tif")) return true;
  const auto tiff = open_tiff(file);
  std::uint16_t compression = 0;
  return !tiff || TIFFGetField(tiff.get(), TIFFTAG_COMPRESSION, &compression) == 0 ||
         compression != COMPRESSION_JPEG;
}

/// libvips passes over the chunks that give a PNG file's gamma and primaries.
std::string colour_chunks_of(const fs::path& file) {
  constexpr std::size_t kFraming = 12;  // The length, the type and the checksum.
  if (!first_bytes(file).starts_with("\x89PNG")) return {};
  const std::string bytes = read_file(file);
  std::string chunks;
  for (std::size_t at = 8, size = 0; at + kFraming <= bytes.size(); at += size) {
    size = kFraming + big_endian(bytes.substr(at, 4));
    if (is_among(bytes.substr(at + 4, 4), {"gAMA", "cHRM", "sRGB", "cICP"}))
      chunks += bytes.substr(at, size);
  }
  return chunks;
}

std::string blob_of(const Image& image, const char* name) {
  const void* bytes = nullptr;
  std::size_t size = 0;
  if (vips_image_get_typeof(image.get(), name) == 0 ||
      vips_image_get_blob(image.get(), name, &bytes, &size) != 0)
    return {};
  return {static_cast<const char*>(bytes), size};
}

template <typename Operation, typename... Arguments>
Image apply(const Operation& operation, const Image& in, Arguments... arguments) {
  VipsImage* out = nullptr;
  if (operation(in.get(), &out, arguments..., nullptr) != 0) fail_to_decode();
  return Image(out);
}

/// A PNM file states its own white.
template <typename Sample>
void fill_range(const Image& image, RasterOf<Sample>& raster) {
  double stated = 0;
  if (vips_image_get_typeof(image.get(), "ppm-max-value") == 0) return;
  vips_image_get_double(image.get(), "ppm-max-value", &stated);
  const double white = image->BandFmt == VIPS_FORMAT_UCHAR ? 255 : 65535;
  if (stated < 1 || stated >= white) return;
  for (Sample& value : raster.samples)
    value = static_cast<Sample>(std::min(std::nearbyint(value / stated * white), white));
}

/// Rounded, and cut at the ends of the type.
template <typename To, typename From>
RasterOf<To> scaled(const RasterOf<From>& raster, float factor) {
  RasterOf<To> result(raster.size, raster.bands);
  std::ranges::transform(raster.samples, result.samples.begin(), [&](From sample) {
    const float value = static_cast<float>(sample) * factor + 0.5F;
    return static_cast<To>(value > 0 ? std::min<float>(value, std::numeric_limits<To>::max()) : 0);
  });
  return result;
}

/// With no profile, as Pillow does it.
Raster without_inks(const Raster& cmyk) {
  Raster colour = cmyk.with_bands({0, 1, 2});
  for (std::size_t i = 0; i < colour.samples.size(); ++i) {
    const int black = cmyk.samples[i / 3 * cmyk.bands + 3];
    colour.samples[i] = ((255 - colour.samples[i]) * (255 - black) + 127) / 255;
  }
  return colour;
}

/// By the picture's EXIF tag.
template <typename Sample>
RasterOf<Sample> turned_upright(RasterOf<Sample> raster, const Image& image) {
  constexpr std::array kOrientations{0U,
                                     kMirror,
                                     kMirror | kFlip,
                                     kFlip,
                                     kTranspose,
                                     kFlip | kTranspose,
                                     kMirror | kFlip | kTranspose,
                                     kMirror | kTranspose};
  const unsigned orientation = kOrientations.at(vips_image_get_orientation(image.get()) - 1);
  if (orientation == 0) return raster;
  RasterOf<Sample> turned(reorient(raster.bounds(), raster.size, orientation).size(), raster.bands);
  const auto bytes_of = [](RasterOf<Sample>& own) {
    return reinterpret_cast<std::uint8_t*>(own.samples.data());
  };
  const int pixel_bytes = raster.bands * static_cast<int>(sizeof(Sample));
  copy_turned({bytes_of(raster), raster.size, pixel_bytes}, orientation, bytes_of(turned),
              std::ptrdiff_t{turned.size.width} * pixel_bytes);
  return turned;
}

template <typename Sample>
Layers split_into_layers(RasterOf<Sample> raster, const Image& image, const fs::path& file,
                         bool keeps_depth) {
  constexpr bool kIsDeep = sizeof(Sample) > 1;
  raster = turned_upright(std::move(raster), image);
  fill_range(image, raster);
  const int bands = raster.bands;
  if (image->Type == VIPS_INTERPRETATION_CMYK && bands >= 4)
    return {without_inks(scaled<std::uint8_t>(raster, kIsDeep ? 1 / 257.0F : 1))};
  const float white = image->BandFmt == VIPS_FORMAT_USHORT            ? 65535
                      : vips_band_format_isfloat(image->BandFmt) != 0 ? 1
                                                                      : 0;
  Layers layers;
  if (const std::optional<int> alpha = alpha_band(file, bands))
    layers.alpha = scaled<std::uint8_t>(raster.with_bands({*alpha}), white == 0 ? 1 : 255 / white);
  if (bands != 1 && bands != 3)
    raster = bands == 2 ? raster.with_bands({0}) : raster.with_bands({0, 1, 2});
  if constexpr (kIsDeep) {
    layers.colour.reset(raster.size, raster.bands);
    to_eight_bits(raster.samples, white, layers.colour.samples.data());
    if (keeps_depth && white == 65535 && layers.alpha.empty())
      layers.deep = scaled<std::uint16_t>(raster, 1);
  } else {
    layers.colour = std::move(raster);
  }
  return layers;
}

/// libvips decodes these on the caller's thread.
bool is_read_by_rows(const Image& image) {
  const char* loader = "";
  if (vips_image_get_typeof(image.get(), VIPS_META_LOADER) == 0) return true;
  vips_image_get_string(image.get(), VIPS_META_LOADER, &loader);
  const std::string_view name = loader;
  return name.starts_with("jpeg") ||
         (name.starts_with("png") && vips_image_get_typeof(image.get(), "interlaced") == 0);
}

Layers layers_of(Image image, const fs::path& file, bool keeps_depth = false, int shrink = 1) {
  if (image->Coding != VIPS_CODING_NONE || image->Type == VIPS_INTERPRETATION_LABS) {
    image = apply(vips_colourspace, image, VIPS_INTERPRETATION_sRGB);
  }
  if (shrink > 1) {
    image = apply(vips_extract_area, image, 0, 0, image->Xsize / shrink * shrink,
                  image->Ysize / shrink * shrink);
    image = apply(vips_shrink, image, 1.0 * shrink, 1.0 * shrink);
  }
  if (image->BandFmt == VIPS_FORMAT_UCHAR)
    return split_into_layers(vips::samples_of<std::uint8_t>(image), image, file, keeps_depth);
  return split_into_layers(vips::samples_of<float>(apply(vips_cast, image, VIPS_FORMAT_FLOAT)),
                           image, file, keeps_depth);
}

template <typename Work>
auto with_picture(const fs::path& file, int& shrink, bool for_pixels, const Work& work) {
  require_readable(file);
  return located(file.string(), [&] {
    Image image = open_picture(file, shrink, for_pixels);
    if (for_pixels && !is_read_by_rows(image)) vips::need_workers();
    return work(std::move(image));
  });
}

template <typename Work>
auto with_header(const fs::path& file, const Work& work) {
  int shrink = 1;
  return with_picture(file, shrink, false, work);
}

/// libvips loads the plug-ins under `home`, or else those of the system.
void start_vips(const std::optional<fs::path>& home) {
  [[maybe_unused]] static const bool kStarted = [&] {
    // Its warnings name no file. What matters in them comes back as a failure.
    g_log_set_handler(
        "VIPS", static_cast<GLogLevelFlags>(G_LOG_LEVEL_WARNING | G_LOG_LEVEL_INFO),
        [](const gchar*, GLogLevelFlags, const gchar*, gpointer) {}, nullptr);
    const char* given = std::getenv("VIPSHOME");
    const std::optional<std::string> before = given ? std::optional(given) : std::nullopt;
    if (home) setenv("VIPSHOME", home->c_str(), 1);
    const bool has_started = VIPS_INIT("haarvest") == 0;
    if (home) before ? setenv("VIPSHOME", before->c_str(), 1) : unsetenv("VIPSHOME");
    if (!has_started) fail("libvips does not start: {}", vips_error_buffer());
    vips_cache_set_max(0);    // A file may have changed since it was last read.
    vips_concurrency_set(1);  // Our callers have threads of their own.
    return true;
  }();
}

}  // namespace

void vips::start() {
  static const std::optional<fs::path> kHome = bundled("vips");
  start_vips(kHome);
}

void expect_only_pictures(std::span<const fs::path> files) {
  const auto is_common = [](const fs::path& file) {
    std::error_code ignored;
    return is_among(lower_extension(file), {".jpg", ".jpeg", ".png"}) &&
           fs::is_regular_file(file, ignored) && common_loader(first_bytes(file)) != nullptr;
  };
  if (std::ranges::all_of(files, is_common)) start_vips("/dev/null");
}

std::string vips::take_error() {
  const std::unique_ptr<char, void (*)(void*)> text(vips_error_buffer_copy(), g_free);
  const std::string_view all = text.get();
  return std::string(trim(all.substr(0, all.find_first_of("`\n"))));
}

std::string vips::metadata_of(const fs::path& file, const char* name) {
  return with_header(file, [&](const Image& image) { return blob_of(image, name); });
}

template <typename Sample>
RasterOf<Sample> vips::samples_of(const Image& image) {
  constexpr int kStrip = 16;
  constexpr int kMostBands = 512;
  if (image->Bands > kMostBands) fail_to_decode();
  RasterOf<Sample> raster;
  raster.size = {image->Xsize, image->Ysize};
  raster.bands = image->Bands;
  raster.samples.reserve(raster.stride() * image->Ysize);
  const std::unique_ptr<VipsRegion, Unreference> region(vips_region_new(image.get()));
  for (int top = 0; top < image->Ysize; top += kStrip) {
    const VipsRect strip{0, top, image->Xsize, std::min(kStrip, image->Ysize - top)};
    if (!region || vips_region_prepare(region.get(), &strip) != 0) fail_to_decode();
    for (int y = top; y < top + strip.height; ++y) {
      const auto* row = reinterpret_cast<const Sample*>(VIPS_REGION_ADDR(region.get(), 0, y));
      raster.samples.insert(raster.samples.end(), row, row + raster.stride());
    }
  }
  return raster;
}

template Raster vips::samples_of(const Image&);

Layers decode_layers(const fs::path& file, int shrink) {
  constexpr int kMostInDecoder = 8;
  int in_decoder = std::min(shrink, kMostInDecoder);
  return with_picture(file, in_decoder, true, [&](Image image) {
    return layers_of(std::move(image), file, false, shrink / in_decoder);
  });
}

Layers decode_for_copy(const fs::path& file, const std::string& extension, bool in_colour) {
  int shrink = 1;
  return with_picture(file, shrink, true, [&](Image image) {
    constexpr std::size_t kSpaceAt = 16;
    std::string profile = blob_of(image, VIPS_META_ICC_NAME);
    const std::string space = profile.substr(std::min(kSpaceAt, profile.size()), 4);
    const bool is_kept = holds_profile(extension) &&
                         (image->Bands < 3 ? space == "GRAY" && !in_colour : space == "RGB ");
    VipsImage* converted = nullptr;
    // A viewer, too, passes over a profile that it cannot use.
    if (!is_kept && !profile.empty()) {
      vips_icc_transform(image.get(), &converted, "srgb", "embedded", TRUE, nullptr) == 0
          ? image.reset(converted)
          : vips_error_clear();
    }
    Layers layers = layers_of(std::move(image), file,
                              is_among(lower_case(extension), {".png", ".tif", ".tiff"}));
    if (is_kept || profile.empty()) layers.png_chunks = colour_chunks_of(file);
    if (is_kept) layers.profile = std::move(profile);
    return layers;
  });
}

Packing packing_of(const fs::path& file) {
  return with_header(file, [&](const Image& image) {
    const auto has = [&](const char* name) {
      return vips_image_get_typeof(image.get(), name) != 0;
    };
    const char* sampling = "";
    if (has("jpeg-chroma-subsample"))
      vips_image_get_string(image.get(), "jpeg-chroma-subsample", &sampling);
    return Packing{.bytes = fs::file_size(file),
                   .is_lossless = is_lossless(file),
                   .has_palette = has("palette-bit-depth"),
                   .halves_colour = !std::string_view(sampling).starts_with("4:4:4"),
                   .pixels_per_millimetre = {image->Xres, image->Yres}};
  });
}

PictureHeader read_picture_header(const fs::path& file) {
  return with_header(file, [](const Image& image) {
    PictureHeader header{{image->Xsize, image->Ysize},
                         vips_image_get_orientation(image.get()),
                         vips_image_get_n_pages(image.get())};
    if (header.orientation >= 5) std::swap(header.size.width, header.size.height);
    return header;
  });
}

}  // namespace haarvest
