#pragma once

// Pixels with their bands side by side, as codecs take and give them.

#include <cstdint>
#include <initializer_list>
#include <vector>

#include "haarvest/image.h"

namespace haarvest {

/// Rows have no gaps between them.
template <typename Sample>
struct RasterOf {
  RasterOf() = default;
  RasterOf(Size dimensions, int band_count, Sample fill = {})
      : size(dimensions), bands(band_count), samples(dimensions.area() * band_count, fill) {}

  bool empty() const { return samples.empty(); }
  Rect bounds() const { return {0, 0, size.width, size.height}; }
  /// In samples.
  std::ptrdiff_t stride() const { return std::ptrdiff_t{size.width} * bands; }
  Sample* at(int x, int y) { return samples.data() + y * stride() + std::ptrdiff_t{x} * bands; }
  const Sample* at(int x, int y) const { return const_cast<RasterOf*>(this)->at(x, y); }
  bool operator==(const RasterOf&) const = default;

  /// Takes another shape, in the same memory if that is enough. The samples are then to be written.
  void reset(Size dimensions, int band_count) {
    size = dimensions;
    bands = band_count;
    samples.resize(size.area() * bands);
  }

  /// These bands, in this order. One may be named twice.
  RasterOf with_bands(std::initializer_list<int> wanted) const {
    RasterOf chosen(size, static_cast<int>(wanted.size()));
    Sample* to = chosen.samples.data();
    for (std::size_t first = 0; first < samples.size(); first += bands) {
      for (const int band : wanted) *to++ = samples[first + band];
    }
    return chosen;
  }

  Size size;
  int bands = 0;
  std::vector<Sample> samples;
};

using Raster = RasterOf<std::uint8_t>;

/// The same, of bytes that someone else owns, whose rows may have gaps.
struct RasterView {
  RasterView(const std::uint8_t* first, Size dimensions, int band_count, std::ptrdiff_t row_bytes)
      : pixels(first), size(dimensions), bands(band_count), stride(row_bytes) {}
  RasterView(const std::uint8_t* first, Size dimensions, int band_count)
      : RasterView(first, dimensions, band_count, std::ptrdiff_t{dimensions.width} * band_count) {}
  RasterView(const Raster& raster) : RasterView(raster.samples.data(), raster.size, raster.bands) {}
  RasterView(GrayView gray) : RasterView(gray.pixels, gray.size(), 1, gray.stride) {}

  const std::uint8_t* at(int x, int y) const {
    return pixels + y * stride + std::ptrdiff_t{x} * bands;
  }
  /// `part` must lie inside the view.
  RasterView crop(const Rect& part) const {
    return {at(part.x, part.y), part.size(), bands, stride};
  }

  const std::uint8_t* pixels;
  Size size;
  int bands;
  std::ptrdiff_t stride;
};

Raster copy_of(RasterView source);

/// Copies `source` onto `target`, which has its bands, with its corner at (x, y). It must fit once
/// it has its `orientation`, which is as for `reorient`.
void paste(RasterView source, int x, int y, Raster& target, unsigned orientation = 0);

/// The same into any memory, whose rows are `stride` bytes apart.
void copy_turned(RasterView source, unsigned orientation, std::uint8_t* corner,
                 std::ptrdiff_t stride);

/// Of one band, or of three in RGB order.
Raster raster_of(PictureView picture);
Picture picture_of(RasterView raster);

/// A gray raster gets three equal bands.
Raster with_three_bands(Raster raster);

GrayImage band_of(RasterView raster, int band);
/// Its planes are all of one size.
Raster interleave(const std::vector<GrayImage>& planes);

/// Gives each band to a function that makes a GrayImage of another.
template <typename Change>
Raster band_by_band(RasterView raster, const Change& change) {
  std::vector<GrayImage> planes(raster.bands);
  for (int band = 0; band < raster.bands; ++band) planes[band] = change(band_of(raster, band));
  return interleave(planes);
}

}  // namespace haarvest
