#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "haarvest/cascade.h"

namespace haarvest {

struct Corner {
  int x = 0;
  int y = 0;
};

/// A rectangle's sum is its first and last corner's integral entries less the middle two.
inline std::array<Corner, 4> corners_of(const Rect& r, bool tilted) {
  if (!tilted) return {{{r.x, r.y}, {r.right(), r.y}, {r.x, r.bottom()}, {r.right(), r.bottom()}}};
  return {{{r.x, r.y},
           {r.x - r.height, r.bottom()},
           {r.right(), r.y + r.width},
           {r.right() - r.height, r.bottom() + r.width}}};
}

/// Whether every pixel that the rectangle reads is in the window.
bool fits(const Rect& rect, bool tilted, Size window);

/// The part of a window over which its deviation is taken.
inline Rect inner_rect(Size window) { return {1, 1, window.width - 2, window.height - 2}; }

/// 1 / (inner area * deviation), from the sums over the inner rectangle. Infinite without any
/// deviation.
float normaliser_of(Size window, std::uint32_t sum, std::uint32_t squares);

/// The one flat-window rule: a window is flat if its normaliser is above this.
float largest_normaliser(Size window, float min_deviation);

/// The integral images of a single window, in plain code.
class WindowSums {
 public:
  void assign(GrayView window, bool with_tilted);

  float normaliser() const { return normaliser_; }
  std::int32_t sum(const Rect& rect, bool tilted) const {
    const auto corners = corners_of(rect, tilted);
    const auto at = [&](int i) { return entries_[index_of(corners[i], tilted, size_)]; };
    return static_cast<std::int32_t>(at(0) - at(1) - at(2) + at(3));
  }

  /// Upright entries row by row, then the tilted ones, if asked for.
  std::span<const std::uint32_t> entries() const { return entries_; }
  static int index_of(Corner corner, bool tilted, Size window) {
    return ((tilted ? window.height + 1 : 0) + corner.y) * (window.width + 1) + corner.x;
  }

 private:
  void add_tilted_entries();

  Size size_;
  float normaliser_ = 0;
  std::vector<std::uint32_t> entries_;
};

}  // namespace haarvest
