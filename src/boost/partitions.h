#pragma once

#include <span>
#include <vector>

#include "haarvest/boost.h"

namespace haarvest {

/// The ascending edges between at most `bins` intervals of a feature. `weights` holds the current
/// weight on each of its levels, and `cuts` the values between them.
///
/// - Equal width: exactly `bins` intervals over all but the outer 2% of the weight on each side.
/// - Equal count: the outer two hold 2% each, and the rest share the remainder.
/// - By distance: one-dimensional k-means.
std::vector<float> partition_edges(Partition partition, int bins, std::span<const double> weights,
                                   std::span<const float> cuts);

/// The value that stands for a level.
float centre_of(std::size_t level, std::span<const float> cuts);

}  // namespace haarvest
