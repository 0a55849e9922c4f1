#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace haarvest::channels {

/// The value of the nearest rank. There must be one.
inline double quantile(std::vector<double> values, double share) {
  const auto at = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), at, values.end());
  return *at;
}

}  // namespace haarvest::channels
