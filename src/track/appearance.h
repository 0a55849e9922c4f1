#pragma once

#include <array>

#include "haarvest/image.h"

namespace haarvest {

/// The mean brightness and colour of a coarse grid of cells in a box.
class Appearance {
 public:
  Appearance() = default;
  Appearance(PictureView frame, const Rect& box);
  /// Of what lies round the box.
  static Appearance around(PictureView frame, const Rect& box);

  /// From 0 for the same to about 1 for unrelated things, by the cells that both have in the frame.
  double distance(const Appearance& other) const;
  /// The least of that over the left, right, upper and lower halves.
  double distance_of_best_half(const Appearance& other) const;
  /// Moves a share of the way to the other.
  void blend(const Appearance& other, float share);

 private:
  static constexpr int kSide = 6;
  struct Cell {
    std::array<float, 3> planes{};
    bool in_frame = false;
  };

  std::array<Cell, std::size_t{kSide} * kSide> cells_;
};

}  // namespace haarvest
