#pragma once

#include <array>
#include <string>

#include "haarvest/features.h"

namespace haarvest {

/// A Feature without the heap, for the search's inner loops.
struct Geometry {
  std::array<WeightedRect, 3> rects{};
  int count = 0;
  bool tilted = false;

  Feature feature() const { return {{rects.begin(), rects.begin() + count}, tilted}; }
};

/// A shape of feature, as a grid of equal cells.
struct Pattern {
  enum class FreeMiddle { kNone, kAcross, kDown };

  int number = 0;  ///< Saved classifiers hold it in their features' ids, so it never changes.
  std::string name;
  Size cells;
  bool tilted = false;
  FreeMiddle free_middle = FreeMiddle::kNone;  ///< Whether the middle bar has a width of its own.
};

/// A pattern at a place and a size.
struct Placement {
  int shape = 0;  ///< The pattern's number.
  int x = 0;
  int y = 0;
  int dx = 0;  ///< The size of a cell, with the next.
  int dy = 0;
  int middle = 0;  ///< The middle bar's own width; 0 where it has the cell's.
};

}  // namespace haarvest
