#pragma once

#include <memory>
#include <vector>

#include "base/random.h"
#include "boost/algorithms.h"
#include "channels/feature_pool.h"
#include "channels/sample_table.h"
#include "train/channels/recipe.h"
#include "train/channels/step_timer.h"

namespace haarvest::channels {

/// Boosts integer trees on sample tables, a batch at a time. Each batch draws a working set of
/// samples by the size of their gradients, and of features at random and from earlier winners.
class TreeTrainer {
 public:
  static constexpr int kBatch = 16;

  TreeTrainer(ChannelFeaturePool pool, std::shared_ptr<const Algorithm> algorithm,
              const TreeSettings& settings, int outputs, Random random);

  /// Takes up a table, which it borrows, and what is to be learnt of its samples.
  void learn_from(const SampleTable& table, Problem problem);
  /// In whole batches, and fewer if time runs short. Where nothing is left to learn, the trees'
  /// leaves are 0.
  void add_trees(int count, StepTimer& timer);

  const Trees& trees() const { return trees_; }
  /// Of the table's samples, by the trees so far.
  const std::vector<double>& scores() const { return state_.scores; }

 private:
  void add_batch();
  std::vector<FeatureId> draw_features(Random& random) const;
  /// Fills `part` with the problem on the samples that it returns.
  std::vector<std::uint32_t> draw_samples(Random& random, Problem& part) const;

  ChannelFeaturePool pool_;
  std::shared_ptr<const Algorithm> algorithm_;
  TreeSettings settings_;
  Random random_;
  Trees trees_;
  const SampleTable* table_ = nullptr;
  BoostingState state_;
};

}  // namespace haarvest::channels
