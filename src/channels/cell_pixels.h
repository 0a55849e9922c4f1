#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "image/octaves.h"
#include "image/subpixels.h"

namespace haarvest::channels {

/// Kernels may read and write this many bytes past the end of a plane.
inline constexpr int kVectorSlack = 192;
/// A grid's numbers are in these parts of a pixel.
inline constexpr std::int64_t kGridUnit = 1 << 16;
inline constexpr std::int64_t kUnitsPerSubpixel = kGridUnit / kSubpixels;

inline int subpixels_of(std::int64_t units) {
  return static_cast<int>(rounded_quotient(units, kUnitsPerSubpixel));
}

/// Cells laid over a picture. They may reach outside it, where its edge is repeated.
struct Grid {
  std::int64_t x = 0;
  std::int64_t y = 0;
  std::int64_t cell_width = 0;
  std::int64_t cell_height = 0;
  Size cells;
};

/// The pixels that a grid's channels are made from: one of each colour plane for a cell, and 2x2 of
/// luma. The luma has a margin, for the gradient and its smoothing.
class CellPixels {
 public:
  static constexpr int kLumaMargin = 3;

  void reset(Size cells);
  Size cells() const { return cells_; }
  Size size(Plane plane) const {
    if (plane != kLuma) return cells_;
    return {2 * (cells_.width + kLumaMargin), 2 * (cells_.height + kLumaMargin)};
  }
  std::uint8_t* row(Plane plane, int y) {
    return planes_[plane].data() + std::ptrdiff_t{y} * size(plane).width;
  }
  const std::uint8_t* row(Plane plane, int y) const {
    return planes_[plane].data() + std::ptrdiff_t{y} * size(plane).width;
  }
  /// What a gray picture has for colour.
  void make_neutral();
  /// Only a square of cells can be transposed; see image/warp.h.
  void reorient(unsigned orientation);

 private:
  Size cells_;
  std::array<std::vector<std::uint8_t>, 3> planes_;
};

/// The halvings that bring a step, in grid units, to under two pixels.
int halvings_for(std::int64_t step);

/// Bilinear samples, from the octave whose pixels are just finer than they are.
void sample_grid(const Octaves& picture, const Grid& grid, CellPixels& pixels);

}  // namespace haarvest::channels
