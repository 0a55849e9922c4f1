// libvips has BMP only through ImageMagick, which Debian limits to 16,000 pixels on a side.

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_BMP
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#pragma GCC diagnostic ignored "-Wunused-function"  // It is raised at the end of the unit.
#include <stb_image.h>
#include <stb_image_write.h>

#include <fstream>

#include "base/bytes.h"
#include "base/errors.h"
#include "media/vips.h"

namespace haarvest::vips {
namespace {

/// stb fills what is cut off with black, so its reading past the end has to be noticed here.
struct BmpFile {
  std::ifstream in;
  bool is_cut_off = false;

  static BmpFile& of(void* self) { return *static_cast<BmpFile*>(self); }
};

constexpr stbi_io_callbacks kBmpReading{
    [](void* self, char* bytes, int size) {
      const auto count = static_cast<int>(BmpFile::of(self).in.read(bytes, size).gcount());
      BmpFile::of(self).is_cut_off |= count == 0;
      return count;
    },
    [](void* self, int count) { BmpFile::of(self).in.seekg(count, std::ios::cur); },
    [](void* self) { return BmpFile::of(self).in.eof() ? 1 : 0; }};

}  // namespace

Image open_bmp(const std::filesystem::path& file, bool header_only) {
  BmpFile bmp{std::ifstream(file, std::ios::binary)};
  int width = 0;
  int height = 0;
  int bands = 0;
  VipsImage* image = nullptr;
  // stb misreads the palette of OS/2's short header, and takes padding for transparency.
  constexpr std::uint64_t kUsualHeader = 40;
  std::string header(34, '\0');
  std::ifstream(file, std::ios::binary).read(header.data(), std::ssize(header));
  const std::uint64_t header_bytes = little_endian(header.substr(14, 4));
  const bool may_have_alpha =
      header_bytes > kUsualHeader || little_endian(header.substr(30, 4)) != 0;
  if (header_bytes < kUsualHeader ||
      stbi_info_from_callbacks(&kBmpReading, &bmp, &width, &height, &bands) == 0)
    return nullptr;
  if (header_only)
    return Image(vips_black(&image, width, std::abs(height), nullptr) == 0 ? image : nullptr);
  bmp = {std::ifstream(file, std::ios::binary)};
  const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(
      stbi_load_from_callbacks(&kBmpReading, &bmp, &width, &height, &bands, may_have_alpha ? 0 : 3),
      stbi_image_free);
  if (!may_have_alpha) bands = 3;
  if (!pixels) return nullptr;
  if (bmp.is_cut_off) fail("is cut off or damaged; replace it or remove it");
  const RasterView samples(pixels.get(), {width, height}, bands);
  bool is_gray = bands == 3;
  for (const stbi_uc* pixel = samples.pixels; is_gray && pixel < samples.at(0, height); pixel += 3)
    is_gray = pixel[0] == pixel[1] && pixel[1] == pixel[2];
  const GrayImage gray = is_gray ? band_of(samples, 0) : GrayImage();
  const RasterView kept = is_gray ? RasterView(gray.view()) : samples;
  return Image(vips_image_new_from_memory_copy(kept.pixels, kept.stride * height, width, height,
                                               kept.bands, VIPS_FORMAT_UCHAR));
}

std::string encode_bmp(const Raster& pixels) {
  std::string bytes;
  const auto append = [](void* text, void* more, int count) {
    static_cast<std::string*>(text)->append(static_cast<const char*>(more), count);
  };
  stbi_write_bmp_to_func(append, &bytes, pixels.size.width, pixels.size.height, pixels.bands,
                         pixels.samples.data());
  return bytes;
}

}  // namespace haarvest::vips
