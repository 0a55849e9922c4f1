#include "media/picture_files.h"

#include <utility>

#include "base/errors.h"
#include "base/files.h"
#include "base/text.h"

namespace haarvest {

namespace fs = std::filesystem;

Layers on_white(Layers layers) {
  const Raster alpha = std::exchange(layers.alpha, {});
  std::uint8_t* value = layers.colour.samples.data();
  for (const int opacity : alpha.samples) {
    for (int band = 0; band < layers.colour.bands; ++band, ++value)
      *value = static_cast<std::uint8_t>(255 - ((255 - *value) * opacity + 127) / 255);
  }
  return layers;
}

Raster read_displayed(const fs::path& file) { return on_white(decode_layers(file)).colour; }

void write_layers(const Layers& layers, const fs::path& file, OutputKind kind) {
  write_file(file, located(file.string(),
                           [&] { return encode_layers(layers, lower_extension(file), kind); }));
}

Picture read_picture(const fs::path& file, int shrink) {
  const Size whole = shrink > 1 ? read_picture_header(file).size : Size();
  Picture picture;
  if (shrink < kSizeOnly) {
    while (shrink > 1 && std::min(whole.width, whole.height) < 2 * shrink) shrink /= 2;
    picture = picture_of(on_white(decode_layers(file, shrink)).colour);
  }
  picture.shrink = shrink;
  if (shrink > 1) picture.unshrunk = whole;
  return picture;
}

Cutout read_cutout(const fs::path& file) {
  const Layers layers = decode_layers(file);
  GrayImage gray = picture_of(layers.colour);
  GrayImage alpha = layers.alpha.empty() ? GrayImage(gray.size(), 255) : band_of(layers.alpha, 0);
  return {std::move(gray), std::move(alpha)};
}

std::string encode_picture(PictureView picture, const std::string& extension) {
  return encode_layers({raster_of(picture)}, extension, std::nullopt);
}

std::string encode_preview(PictureView picture) {
  return encode_layers({raster_of(picture)}, ".jpg", std::nullopt, {.is_preview = true});
}

std::string png_copy_of(const fs::path& file) {
  Layers layers = decode_for_copy(file, ".png");
  layers.deep = {};
  return encode_layers(layers, ".png", std::nullopt);
}

void write_picture(PictureView picture, const fs::path& file, OutputKind kind) {
  write_layers({raster_of(picture)}, file, kind);
}

bool can_write_picture(const fs::path& file) {
  return is_among(lower_extension(file), {".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff"});
}

}  // namespace haarvest
