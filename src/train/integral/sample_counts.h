#pragma once

#include <cstddef>

#include "train/integral/plan.h"

namespace haarvest {

/// How much a run holds.
struct SampleCounts {
  std::size_t positives = 0;  ///< In a stage, or in a sequence's pool.
  std::size_t validation_positives = 0;
  std::size_t negatives = 0;
  std::size_t working_set = 0;  ///< Of each class, drawn from a sequence's pools by weight.
  std::size_t cache_bytes = 0;  ///< For decoded backgrounds.
};

/// Shrinks what it chooses itself to fit the memory budget, or throws OptionError with an estimate.
/// `held_bytes` is what the positives' patches and a large picture take.
SampleCounts plan_sample_counts(const CascadePlan& plan, std::size_t objects,
                                std::size_t held_bytes);

}  // namespace haarvest
