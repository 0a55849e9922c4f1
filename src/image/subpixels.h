#pragma once

#include <array>
#include <cmath>
#include <cstdint>

#include "haarvest/image.h"

namespace haarvest {

/// Between the scan and the result, boxes are Rects in these parts of a pixel.
inline constexpr int kSubpixels = 16;

/// To nearest, and halves up, for a positive divisor.
inline std::int64_t rounded_quotient(std::int64_t value, std::int64_t divisor) {
  const std::int64_t raised = 2 * value + divisor;
  return raised / (2 * divisor) - (raised % (2 * divisor) < 0 ? 1 : 0);
}

/// The root of a box's area, which is what a model's sizes measure.
inline double size_of(Size box) { return std::sqrt(static_cast<double>(box.area())); }

Rect to_subpixels(const Rect& pixels);
/// Rounds each edge, and leaves at least a pixel.
Rect to_pixels(const Rect& subpixels);

/// Whether the intersection over union is at least this percentage.
bool overlaps_by(const Rect& a, const Rect& b, int percent);

/// A box head's outputs: the moves of the left, top, right and bottom edge, as shares of the box.
using BoxChange = std::array<int, 4>;

/// `unit` stands for the box's whole width or height. No side shrinks to under a quarter.
Rect changed(const Rect& box, const BoxChange& change, int unit);
/// What would change `box` into `wanted`, with a unit of 1.
std::array<float, 4> change_between(const Rect& box, const Rect& wanted);

/// The weighted mean of some boxes.
class BoxVote {
 public:
  void add(const Rect& box, int weight);
  Rect mean() const;
  int count() const { return count_; }

 private:
  std::array<std::int64_t, 4> edges_{};
  std::int64_t weight_ = 0;
  int count_ = 0;
};

}  // namespace haarvest
