#pragma once

#include <cstddef>
#include <vector>

namespace haarvest::channels {

/// The learning rate is never above this.
inline constexpr double kGreatestRate = 0.49;

/// The least that still gives a detector.
inline constexpr double kLeastEffort = 0.02;

struct TreeSettings {
  double rate = 0;
  int unit = 1;  ///< The leaf that stands for 1.0.
  int largest_leaf = 127;
  std::size_t features_per_tree = 0;
  double smoothing = 0;  ///< See ObliviousOptions.
  std::size_t working_set = 0;
  /// If above 0, each tree's leaves lie on a grid that so many bits can count.
  int leaf_bits = 0;
};

/// A head is boosted in phases, each on freshly drawn samples, so that none is learnt by heart.
struct HeadRecipe {
  int phases = 1;
  int trees = 0;            ///< In whole batches, and at least one for each phase.
  std::size_t samples = 0;  ///< In each phase.
  TreeSettings settings;

  /// Its part of the trees. Phases count from 1.
  int trees_in(int phase) const;
};

/// A round mines with the last round's sequence, and then boosts a longer one afresh.
struct RoundRecipe {
  std::size_t views = 0;
  std::size_t negatives = 0;  ///< New ones.
  HeadRecipe sequence;        ///< Its samples are the positives.
};

/// How much each branch is given of everything.
struct Recipe {
  std::vector<RoundRecipe> rounds;
  HeadRecipe window_box_head;
  HeadRecipe box_head;
  HeadRecipe class_head;
  HeadRecipe score_head;
  /// The score head may take fewer phases, or more, going by its error on each one's new samples.
  bool follows_error = false;
  std::size_t proposal_views = 0;
  std::size_t cache_bytes = 0;   ///< For decoded pictures.
  std::size_t sample_bytes = 0;  ///< For the samples of a phase.
};

struct MemoryBudget {
  int megabytes = 0;
  std::size_t bytes_in_hand = 0;  ///< Of those, for a large picture.
};

/// `effort` scales the trees and the mining; 1 is the usual. Samples shrink if the memory budget
/// needs it. Throws OptionError, with an estimate, for a budget that cannot be met.
Recipe make_recipe(double effort, MemoryBudget memory, std::size_t classes = 1);

}  // namespace haarvest::channels
