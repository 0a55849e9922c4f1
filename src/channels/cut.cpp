#include "channels/cut.h"

#include <algorithm>

#include "image/subpixels.h"
#include "image/warp.h"

namespace haarvest::channels {

int cut_value_count() {
  int count = 2;
  for (int grid = 0; grid < kCutGrids; ++grid) count += value_count(cut_grid_size(grid)) - 1;
  return count;
}

Grid grid_round(const Rect& box) {
  constexpr std::int64_t kUnits = kGridUnit / kSubpixels;
  const int margin = (kCutCells - kBoxCells) / 2;
  const std::int64_t width = box.width * kUnits / kBoxCells;
  const std::int64_t height = box.height * kUnits / kBoxCells;
  return {box.x * kUnits - margin * width, box.y * kUnits - margin * height, width, height,
          cut_grid_size(0)};
}

std::span<const std::int8_t> CutSampler::cut(const Octaves& picture, const Rect& box,
                                             unsigned orientation) {
  sample_grid(picture, grid_round(box), pixels_);
  pixels_.reorient(orientation);
  return values_of(pixels_, reorient(box, {}, orientation).size());
}

std::span<const std::int8_t> CutSampler::values_of(const CellPixels& pixels, Size box) {
  compute_channels(pixels, planes_);
  values_.resize(cut_value_count());
  std::int8_t* grid = values_.data() + 1;
  const std::int64_t area = pixels.cells().area();
  for (int channel = 0; channel < kChannels; ++channel) {
    std::copy_n(planes_.plane(channel), area, grid + channel * area);
  }
  for (int i = 0; i + 1 < kCutGrids; ++i) {
    // The channels lie one under another, so they are pooled as one tall plane.
    const Size all{cut_grid_size(i).width, kChannels * cut_grid_size(i).height};
    pool(grid, all, grid + all.area());
    grid += all.area();
  }
  values_.back() = static_cast<std::int8_t>(127 * (std::int64_t{box.width} - box.height) /
                                            (std::int64_t{box.width} + box.height));
  return values_;
}

}  // namespace haarvest::channels
