#include "channels/cut.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "image/warp.h"

namespace haarvest::channels {
namespace {

/// Appends the means of each 2x2 of a grid's values, and so on for the coarser grids. With their
/// sides known, the compiler makes vector code.
template <int kSide>
void append_pooled(std::int8_t* grid) {
  // The channels lie one under another, so they are pooled as one tall plane.
  constexpr int kValues = kChannels * kSide * kSide;
  std::array<std::uint16_t, kValues / 2> pairs;
  std::memcpy(pairs.data(), grid, kValues);
  std::int8_t* __restrict pooled = grid + kValues;
  const auto raised_sum = [](std::uint16_t pair) {
    pair ^= 0x8080;
    return (pair & 0xFF) + (pair >> 8);
  };
  for (int y = 0; y < kChannels * kSide / 2; ++y) {
    for (int x = 0; x < kSide / 2; ++x)
      pooled[y * kSide / 2 + x] = static_cast<std::int8_t>(
          ((raised_sum(pairs[y * kSide + x]) + raised_sum(pairs[y * kSide + kSide / 2 + x]) + 2) >>
           2) -
          128);
  }
  if constexpr (kSide / 2 > kCutCells >> (kCutGrids - 1)) append_pooled<kSide / 2>(pooled);
}

}  // namespace

int cut_value_count() {
  int count = 2;
  for (int grid = 0; grid < kCutGrids; ++grid) count += value_count(cut_grid_size(grid)) - 1;
  return count;
}

Grid grid_round(const Rect& box) {
  const int margin = (kCutCells - kBoxCells) / 2;
  const std::int64_t width = box.width * kUnitsPerSubpixel / kBoxCells;
  const std::int64_t height = box.height * kUnitsPerSubpixel / kBoxCells;
  return {box.x * kUnitsPerSubpixel - margin * width, box.y * kUnitsPerSubpixel - margin * height,
          width, height, cut_grid_size(0)};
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
  append_pooled<kCutCells>(grid);
  values_.back() = static_cast<std::int8_t>(127 * (std::int64_t{box.width} - box.height) /
                                            (std::int64_t{box.width} + box.height));
  return values_;
}

}  // namespace haarvest::channels
