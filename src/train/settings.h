#pragma once

#include <cstddef>

#include "haarvest/train.h"

namespace haarvest {

/// The options, checked, with the method and the learner filled in. Throws OptionError.
TrainOptions resolve(TrainOptions options);

/// How much the run holds and searches.
struct Sizes {
  std::size_t positives = 0;  ///< In a stage, or in a sequence's pool.
  std::size_t validation_positives = 0;
  std::size_t negatives = 0;
  std::size_t working_set = 0;  ///< Of each class, drawn from a sequence's pools by weight.
  std::size_t learners = 0;     ///< The longest sequence.
  std::size_t cache_bytes = 0;  ///< For decoded backgrounds.
};

/// Shrinks what it chooses itself to fit the memory budget, or throws OptionError with an estimate.
/// `held_bytes` is what the positives' patches take.
Sizes plan_sizes(const TrainOptions& options, std::size_t objects, std::size_t held_bytes);

/// Everything that decides the model, apart from the data.
Provenance provenance_of(const TrainOptions& options, const Sizes& sizes);

}  // namespace haarvest
