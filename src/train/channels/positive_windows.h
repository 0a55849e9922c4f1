#pragma once

#include <array>
#include <vector>

#include "train/channels/branch_data.h"

namespace haarvest::channels {

/// How far a window may lie from its object, either way.
struct Misplacement {
  double cells = 0;
  double levels = 0;
};

struct PositiveWindow {
  std::vector<std::int8_t> values;
  std::array<float, 4> change{};  ///< From its box to the object's.
};

/// Windows on the branch's objects, as its scan would see them. Held-out objects are not relit.
std::vector<PositiveWindow> draw_positive_windows(const BranchData& data, const Branch& branch,
                                                  bool held_out, std::size_t count,
                                                  Misplacement off, Random random);

}  // namespace haarvest::channels
