#pragma once

// A cascade in the integers of runtime/integral/model.c, whose types these mirror.

#include <array>
#include <cstdint>
#include <vector>

#include "export_c/flash.h"
#include "haarvest/cascade.h"

namespace haarvest {

/// Window positions across one strip of the runtime's scan. More would save time and cost memory.
inline constexpr int kStripColumns = 96;

struct IntegerRect {
  int corner = 0;
  int down = 0;
  int across = 0;
  int weight = 0;
};

struct IntegerNode {
  std::array<IntegerRect, 3> rects{};
  std::int32_t threshold = 0;  ///< For bins, their start.
  std::int32_t per_unit = 0;
  std::array<std::uint32_t, 8> subset{};
  std::vector<int> outputs;  ///< Left and right, or one for each bin.
  std::array<int, 2> steps{};
};

struct IntegerStage {
  std::int32_t limit = 0;
  int nodes = 0;
  int worth = 0;
};

struct IntegerModel : NodeLayout {
  bool wide_spread = false;  ///< 64 bits instead of 32.
  int pitch = 0;
  std::uint64_t least_spread = 0;
  int value_shift = 0;
  int strength_shift = 0;
  std::vector<IntegerNode> nodes;
  std::vector<IntegerStage> stages;
  int widest_bits = 0;
};

/// Chooses each fixed point from the most that its number can reach on any picture, so that none
/// can overflow. Throws Error if that leaves too little precision, or for what the runtime lacks.
IntegerModel to_integers(const IntegralCascade& cascade);

}  // namespace haarvest
