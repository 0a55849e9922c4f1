#include <algorithm>
#include <cmath>

#include "base/errors.h"
#include "base/files.h"
#include "base/text.h"
#include "image/turned_box.h"
#include "media/picture_files.h"

namespace haarvest {
namespace {

Raster upright(RasterView picture, const Crop& crop) {
  const Rect inside = intersect(crop.box, {0, 0, picture.size.width, picture.size.height});
  if (crop.angle == 0 && !inside.empty()) return copy_of(picture.crop(inside));
  // The part that the turned box reaches, or else the nearest of the edge.
  const Rect reach = TurnedBox{crop.box, crop.angle}.bounds();
  const auto pixel_near = [&](int x, int y) {
    return Rect{std::clamp(x, 0, picture.size.width - 1), std::clamp(y, 0, picture.size.height - 1),
                1, 1};
  };
  const Rect part =
      enclosing(pixel_near(reach.x - 1, reach.y - 1), pixel_near(reach.right(), reach.bottom()));
  const Point centre = centre_of(crop.box);
  const Homography to_part = Homography::shift(-crop.box.width / 2.0, -crop.box.height / 2.0)
                                 .then(Homography::turn(radians(crop.angle)))
                                 .then(Homography::shift(centre.x - part.x, centre.y - part.y));
  return band_by_band(picture.crop(part),
                      [&](GrayView band) { return warp(band, to_part, crop.box.size()); });
}

template <typename Sample, typename Change>
void change_samples(RasterOf<Sample>& raster, const Rect& part, const Change& change) {
  for (int y = part.y; y < part.bottom(); ++y)
    std::for_each(raster.at(part.x, y), raster.at(part.right(), y), change);
}

/// A patch has only a few means, for which eight bits of the region's own range are enough.
void hide_deep(RasterOf<std::uint16_t>& picture, const Rect& part, HidingStyle style) {
  double step = 1;
  change_samples(picture, part, [&](int sample) { step = std::max(step, sample / 255.0); });
  Raster patch(part.size(), picture.bands);
  auto byte = patch.samples.begin();
  change_samples(picture, part, [&](int sample) { *byte++ = std::lround(sample / step); });
  hide(patch.samples.data(), patch.size, patch.stride(), patch.bands, std::array{patch.bounds()},
       style);
  byte = patch.samples.begin();
  change_samples(picture, part,
                 [&](std::uint16_t& sample) { sample = std::lround(*byte++ * step); });
}

/// Gives a hidden copy on white the transparency of its `original`, outside the regions. Neither
/// what lies under full transparency nor a region's outline in it may come along.
void restore_transparency(Layers original, std::span<const Rect> regions, Layers& copy) {
  const auto set_in_regions = [&](std::uint8_t opacity) {
    for (const Rect& region : regions) {
      change_samples(original.alpha, intersect(region, original.alpha.bounds()),
                     [&](std::uint8_t& sample) { sample = opacity; });
    }
  };
  set_in_regions(0);
  for (std::size_t i = 0; i < copy.colour.samples.size(); ++i) {
    if (original.alpha.samples[i / copy.colour.bands] > 0)
      copy.colour.samples[i] = original.colour.samples[i];
  }
  set_in_regions(255);
  copy.alpha = std::move(original.alpha);
}

}  // namespace

void write_crops(const std::filesystem::path& source, std::span<const Crop> crops) {
  if (crops.empty()) return;
  const Layers picture = on_white(decode_for_copy(source, crops.front().file.extension().string()));
  for (const Crop& crop : crops) {
    write_layers({.colour = upright(picture.colour, crop),
                  .profile = picture.profile,
                  .png_chunks = picture.png_chunks},
                 crop.file, OutputKind::kCutout);
  }
}

void write_crops(const std::uint8_t* bgr, Size size, std::span<const Crop> crops) {
  for (const Crop& crop : crops) {
    write_layers({upright({bgr, size, 3}, crop).with_bands({2, 1, 0})}, crop.file,
                 OutputKind::kCutout);
  }
}

std::string hidden_copy(const std::filesystem::path& source, std::span<const Rect> regions,
                        HidingStyle style, const std::string& extension) {
  Layers copy = decode_for_copy(source, extension);
  Layers transparent = !copy.alpha.empty() && holds_alpha(extension) ? copy : Layers();
  copy = on_white(std::move(copy));
  Raster& shown = copy.colour;
  hide(shown.samples.data(), shown.size, shown.stride(), shown.bands, regions, style);
  for (const Rect& region : regions) {
    if (const Rect part = intersect(region, copy.deep.bounds()); !part.empty())
      hide_deep(copy.deep, part, style);
  }
  if (!transparent.alpha.empty()) restore_transparency(std::move(transparent), regions, copy);
  const bool is_alike = lower_extension(source) == lower_case(extension);
  const Packing like = is_alike ? packing_of(source) : Packing{};
  return located(source.string(),
                 [&] { return encode_layers(copy, extension, OutputKind::kRedacted, like); });
}

void write_hidden(const std::filesystem::path& source, std::span<const Rect> regions,
                  HidingStyle style, const std::filesystem::path& file) {
  write_file(file, hidden_copy(source, regions, style, lower_extension(file)));
}

}  // namespace haarvest
