#pragma once

#include <functional>
#include <limits>
#include <vector>

#include "haarvest/boost.h"

namespace haarvest {

/// The merit of a feature that offers no partition.
inline constexpr double kNoMerit = -std::numeric_limits<double>::infinity();

struct RatedFeature {
  FeatureId feature = 0;
  double merit = kNoMerit;
};

/// Gives a feature's best merit. `place` is its place in the list searched, or past the end for a
/// neighbour. Called from several threads.
using RateFeature = std::function<double(FeatureId feature, std::size_t place)>;

/// The best of `features`; the first on a tie. `rows` is the work that rating one takes.
RatedFeature best_of(const std::vector<FeatureId>& features, std::size_t rows,
                     const RateFeature& rate);

/// The same, improved by climbing from the best few through the source's neighbours.
RatedFeature best_near(const FeatureSource& source, const std::vector<FeatureId>& features,
                       std::size_t rows, const RateFeature& rate);

}  // namespace haarvest
