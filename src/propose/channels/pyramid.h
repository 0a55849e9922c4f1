#pragma once

#include <span>
#include <vector>

#include "channels/planes.h"
#include "propose/channels/scan_kernel.h"
#include "propose/proposal.h"

namespace haarvest::channels {

inline constexpr int kLevelsPerOctave = 4;
/// Its cells are half a pixel.
inline constexpr int kLowestLevel = -2 * kLevelsPerOctave;
/// Cells of a level that lie outside the picture, on each side.
inline constexpr int kPadding = kContext + 2;

/// A cell's side in grid units. At level 0 it is two pixels; lower levels enlarge the picture.
std::int64_t cell_size_at(int level);
/// A cascade, and the levels on which it runs.
struct LevelRange {
  const ChannelCascade* cascade = nullptr;
  int first = 0;
  int last = 0;
  const Cues* cues = nullptr;  ///< If there are any.
};

LevelRange levels_of(const ChannelCascade& cascade, SizeRange sizes);

/// Rows of one level, or of a part of it: the unit of parallel work. Neighbours overlap by a
/// window's height.
struct LevelBand {
  int level = 0;
  Grid grid;
  int window_rows = 0;              ///< Windows that start further down belong to the next band.
  std::vector<std::size_t> ranges;  ///< Those that scan it.

  /// The object's box in the picture, in subpixels.
  Rect box_of(const ChannelCascade& proposer, int position) const;
};

/// Every level that some range has and that holds its window, once, or the parts that its cues
/// point to. Training varies the cells' size by `zoom`.
std::vector<LevelBand> plan_bands(Size picture, std::span<const LevelRange> ranges,
                                  double zoom = 1);

/// One band's channels, and the scan of them that detection and mining share. It belongs to one
/// thread, and keeps its memory from band to band.
class BandScanner {
 public:
  void compute(const Octaves& picture, const LevelBand& band);
  /// The windows that pass. They, and `values_of`, hold until the next call.
  std::span<const WindowHit> scan(const ChannelCascade& proposer);
  WindowValues values_of(int position) const {
    return {planes_.plane(0) + position, offsets_.data()};
  }
  const ChannelPlanes& planes() const { return planes_; }

  std::uint64_t windows = 0;  ///< In the last scan, like the next.
  std::uint64_t trees_run = 0;

 private:
  int window_rows_ = 0;
  CellPixels pixels_;
  ChannelPlanes planes_;
  std::vector<std::int32_t> offsets_;
  std::vector<WindowHit> hits_;
};

}  // namespace haarvest::channels
