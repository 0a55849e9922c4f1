#pragma once

#include <cstddef>
#include <vector>

namespace haarvest {

/// A row and a column that may be paired, and what is gained if they are.
struct Pairing {
  std::size_t row = 0;
  std::size_t column = 0;
  double gain = 0;
};

/// The pairings with the greatest summed gain in which no row or column comes twice, by row. This
/// is the Hungarian method, by shortest augmenting paths over the given pairs alone.
std::vector<Pairing> best_assignment(const std::vector<Pairing>& possible);

}  // namespace haarvest
