#pragma once

#include <climits>
#include <cstddef>
#include <memory>
#include <optional>

#include "train/corpus/corpus.h"
#include "train/plan.h"

namespace haarvest {

/// Viola and Jones's targets, resolved.
struct StagePlan {
  double hit_rate = 0;
  double false_alarm_rate = 0;
  int stages = 0;
  int learners = 0;
  int all_learners = INT_MAX;  ///< In all the stages together: what the flash has room for.
};

/// The options of a Haar or LBP run, with all filled in that can be before the pictures are read.
/// TrainOptions says what each means.
struct CascadePlan {
  Method method = Method::kWaldBoost;
  FeatureType features = FeatureType::kHaar;
  Size window;
  bool for_opencv = false;
  HaarOptions haar;
  BoostOptions boost;
  std::shared_ptr<const WeakLearner> learner;
  bool has_bins = false;

  StagePlan stage;
  int learners = 0;
  double psi = 0;
  double miss_rate = 0;
  bool miss_rate_was_given = false;  ///< If not, it gives way where the scan would be hopeless.
  double target_false_alarm_rate = 0;

  bool mirror = false;
  Jitter jitter;
  double validation_share = 0;
  bool scene_negatives = true;
  double mining_effort = 1;
  std::uint64_t seed = 0;
  int memory_megabytes = 0;

  /// What the objects themselves decide, unless it was given.
  std::optional<std::size_t> positives;
  std::optional<std::size_t> negatives;
  std::optional<double> min_deviation;

  /// The options' notes, with a place for each that the objects decide.
  Provenance provenance;
};

/// Throws OptionError for what the method, the family or the output cannot do.
CascadePlan plan_cascade(const Corpus& corpus, const TrainPlan& plan, ProgressMonitor& monitor);

}  // namespace haarvest
