#pragma once

#include "haarvest/evaluate.h"
#include "model/branch.h"
#include "train/channels/augment.h"
#include "train/channels/flash_budget.h"
#include "train/corpus/corpus.h"

namespace haarvest::channels {

/// What a run trains, and saves, at a time.
struct Step {
  enum class Kind : std::uint8_t { kProposer, kRefiner, kDeepProposer, kDeepRefiner };

  Kind kind = Kind::kProposer;
  std::size_t branch = 0;
  double effort = 1;  ///< What the set calls for, as a share of the run's.
  double cost = 0;    ///< Its seconds on a usual machine, at the run's effort of 1.

  bool is_deep() const { return kind == Kind::kDeepProposer || kind == Kind::kDeepRefiner; }
  const char* name() const;
};

/// Each branch's proposer, then each one's refiner, and then the heads on deep channels, if any.
std::vector<Step> plan_steps(const Corpus& corpus, const std::vector<Branch>& branches,
                             const TrainOptions& options, bool deep);

/// A deep step with the effort that suits what the trees left undone on held-out pictures.
Step following(Step step, const Evaluation& of_trees, const Corpus& corpus);

/// Beside deep channels, the trees' boxes and classes have little say, and get less of the effort.
Recipe recipe_for(const FlashBudget& flash, double effort, std::size_t classes, bool deep);

}  // namespace haarvest::channels
