#pragma once

#include <span>
#include <vector>

#include "channels/planes.h"

namespace haarvest::channels {

/// A cut is a box, with a margin, that is taken out of the picture and stretched to a square. It is
/// this many cells on a side, of which the box covers the middle ones.
inline constexpr int kCutCells = 32;
inline constexpr int kBoxCells = 26;
/// Its channels are kept as they are, and pooled over 2x2, 4x4 and 8x8 cells.
inline constexpr int kCutGrids = 4;

inline Size cut_grid_size(int grid) { return {kCutCells >> grid, kCutCells >> grid}; }
/// Zero, then each grid's values by channel, row and column, and last the box's shape.
int cut_value_count();

/// `box` is in subpixels.
Grid grid_round(const Rect& box);

/// Turns boxes into the values that the heads read. It belongs to one thread.
class CutSampler {
 public:
  /// The values hold until the next call.
  std::span<const std::int8_t> cut(const Octaves& picture, const Rect& box,
                                   unsigned orientation = 0);
  /// For pixels that have been sampled already, round a box of this shape.
  std::span<const std::int8_t> values_of(const CellPixels& pixels, Size box);

 private:
  CellPixels pixels_;
  ChannelPlanes planes_;
  std::vector<std::int8_t> values_;
};

}  // namespace haarvest::channels
