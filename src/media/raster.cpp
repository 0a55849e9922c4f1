#include "media/raster.h"

#include <algorithm>
#include <cstring>

#include "image/warp.h"

namespace haarvest {

Raster copy_of(RasterView source) {
  Raster copy(source.size, source.bands);
  paste(source, 0, 0, copy);
  return copy;
}

void paste(RasterView source, int x, int y, Raster& target, unsigned orientation) {
  copy_turned(source, orientation, target.at(x, y), target.stride());
}

void copy_turned(RasterView source, unsigned orientation, std::uint8_t* corner,
                 std::ptrdiff_t stride) {
  const auto [width, height] = source.size;
  const auto place_of = [&](int column, int row) {
    const Rect pixel = reorient({column, row, 1, 1}, source.size, orientation);
    return pixel.y * stride + std::ptrdiff_t{pixel.x} * source.bands;
  };
  std::uint8_t* const first = corner + place_of(0, 0);
  const std::ptrdiff_t across = place_of(1, 0) - place_of(0, 0);
  const std::ptrdiff_t down = place_of(0, 1) - place_of(0, 0);
  if (across == source.bands) {
    for (int row = 0; row < height; ++row)
      std::copy_n(source.at(0, row), width * across, first + row * down);
    return;
  }
  constexpr int kStrip = 32;  // So few columns that a turned copy stays in the cache.
  const int bands = source.bands;
  for (int left = 0; left < width; left += kStrip) {
    for (int row = 0; row < height; ++row) {
      const std::uint8_t* from = source.at(left, row);
      std::uint8_t* to = first + row * down + left * across;
      for (int i = std::min(kStrip, width - left); i > 0; --i, from += bands, to += across)
        bands == 3 ? std::memcpy(to, from, 3) : std::memcpy(to, from, bands);
    }
  }
}

Raster raster_of(PictureView picture) {
  if (!picture.has_colour()) return copy_of(picture);
  Raster rgb(picture.size(), 3);
  std::uint8_t* to = rgb.samples.data();
  for (int y = 0; y < picture.height; ++y) {
    for (int x = 0; x < picture.width; ++x) {
      const int cb = picture.cb.row(y)[x] - 128;
      const int cr = picture.cr.row(y)[x] - 128;
      // JPEG's weights, in 16,384ths.
      for (const int difference : {22987 * cr, -5636 * cb - 11698 * cr, 29049 * cb})
        *to++ = std::clamp(picture.row(y)[x] + ((difference + 8192) >> 14), 0, 255);
    }
  }
  return rgb;
}

Picture picture_of(RasterView raster) {
  if (raster.bands == 1) return band_of(raster, 0);
  return to_picture(raster.pixels, raster.size, raster.stride, ChannelOrder::kRgb);
}

Raster with_three_bands(Raster raster) {
  if (raster.bands == 1) return raster.with_bands({0, 0, 0});
  return raster;
}

GrayImage band_of(RasterView raster, int band) {
  const auto [width, height] = raster.size;
  if (raster.bands == 1) return GrayImage(GrayView{raster.pixels, width, height, raster.stride});
  GrayImage plane(raster.size);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) plane.row(y)[x] = raster.at(x, y)[band];
  }
  return plane;
}

Raster interleave(const std::vector<GrayImage>& planes) {
  Raster raster(planes.front().size(), static_cast<int>(planes.size()));
  for (std::size_t band = 0; band < planes.size(); ++band) {
    const std::uint8_t* from = planes[band].row(0);
    for (std::size_t i = band; i < raster.samples.size(); i += planes.size())
      raster.samples[i] = *from++;
  }
  return raster;
}

}  // namespace haarvest
