#pragma once

#include "haarvest/boost.h"
#include "haarvest/cascade.h"
#include "propose/integral/pool.h"

namespace haarvest {

/// A boosted member as a cascade's weak classifier, with `bias` added to its outputs. Its features
/// join `features`, unless they are there already.
WeakClassifier to_weak(const Member& member, double bias, const FeaturePool& pool,
                       std::vector<Feature>& features);

/// Keeps only the features in use, in order of first use.
void drop_unused_features(IntegralCascade& cascade);

}  // namespace haarvest
