#include "channels/cell_pixels.h"

#include <algorithm>
#include <bit>

#include "image/resize.h"
#include "image/warp.h"

namespace haarvest::channels {

void CellPixels::reset(Size cells) {
  cells_ = cells;
  for (const Plane plane : {kLuma, kBlue, kRed}) {
    const auto bytes = static_cast<std::size_t>(size(plane).area() + kVectorSlack);
    if (planes_[plane].size() < bytes) planes_[plane].resize(bytes);
  }
}

void CellPixels::make_neutral() {
  for (const Plane plane : {kBlue, kRed}) std::fill_n(row(plane, 0), cells_.area(), 128);
}

void CellPixels::reorient(unsigned orientation) {
  thread_local GrayImage turned;
  if (orientation == 0) return;
  for (const Plane plane : {kLuma, kBlue, kRed}) {
    const auto [width, height] = size(plane);
    haarvest::reorient({row(plane, 0), width, height, width}, orientation, turned);
    std::copy_n(turned.row(0), turned.size().area(), row(plane, 0));
  }
}

int halvings_for(std::int64_t step) {
  return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(step / kGridUnit / 2)));
}

void sample_grid(const Octaves& picture, const Grid& grid, CellPixels& pixels) {
  thread_local StepSampler sampler;
  pixels.reset(grid.cells);
  for (const Plane plane : {kLuma, kBlue, kRed}) {
    if (plane != kLuma && !picture.has_colour()) return pixels.make_neutral();
    const int per_cell = plane == kLuma ? 2 : 1;
    const int margin = plane == kLuma ? CellPixels::kLumaMargin : 0;
    const auto& [source, halvings] =
        picture.octave(plane, halvings_for((grid.cell_width + grid.cell_height) / 2 / per_cell));
    const auto axis = [&, shift = halvings](std::int64_t start, std::int64_t cell) {
      const std::int64_t step = cell / per_cell;
      return StepSampler::Axis{start - margin * step + step / 2, step, shift};
    };
    sampler.sample(source, axis(grid.x, grid.cell_width), axis(grid.y, grid.cell_height),
                   pixels.size(plane), pixels.row(plane, 0));
  }
}

}  // namespace haarvest::channels
