#pragma once

#include <vector>

#include "haarvest/cascade.h"

namespace haarvest {

/// Stage numbers, in the order in which a window must pass them.
using Route = std::vector<int>;

inline int parent_of(const IntegralCascade& cascade, int stage) {
  return cascade.stages[stage].parent.value_or(stage - 1);
}

/// The stages that no other follows.
std::vector<int> last_stages(const IntegralCascade& cascade);

/// A window is accepted if it passes any of these. Only a stage tree has several.
std::vector<Route> routes_of(const IntegralCascade& cascade);

/// Every stage in file order, which is how OpenCV 4 runs even a stage tree.
Route chain_of(const IntegralCascade& cascade);

}  // namespace haarvest
