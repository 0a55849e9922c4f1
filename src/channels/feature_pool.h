#pragma once

#include <vector>

#include "base/random.h"
#include "haarvest/boost.h"
#include "haarvest/image.h"

namespace haarvest::channels {

/// A feature is the difference of two of a sample's values.
inline FeatureId feature_of(int first, int second) {
  return static_cast<FeatureId>(first) << 16U | static_cast<FeatureId>(second);
}
inline std::uint16_t first_value(FeatureId feature) { return feature >> 16U; }
inline std::uint16_t second_value(FeatureId feature) { return feature & 0xFFFFU; }

/// The pairs of values that are worth comparing. There are too many to list, so they are drawn.
class ChannelFeaturePool {
 public:
  static ChannelFeaturePool of_window(Size window, bool colour);
  static ChannelFeaturePool of_cut(bool colour);

  int value_count() const { return value_count_; }
  FeatureId draw(Random& random) const;
  /// One much like it, with one end or both moved by a cell.
  FeatureId vary(FeatureId feature, Random& random) const;

 private:
  struct ValueGrid {
    int first_value = 0;
    Size size;
    double share = 1;  ///< Of the draws.
  };
  struct Cell {
    int grid = 0;
    int channel = 0;
    int x = 0;
    int y = 0;
  };

  /// Of the nearest cell that the grid has.
  int number_of(const Cell& cell) const;
  int moved(int value, int across, int down) const;
  int draw_channel(Random& random) const;

  std::vector<ValueGrid> grids_;
  int value_count_ = 0;
  bool colour_ = false;
  bool has_shape_ = false;
};

}  // namespace haarvest::channels
