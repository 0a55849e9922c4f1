#pragma once

#include <memory>

#include "boost/booster.h"
#include "feature/pool.h"
#include "train/positives.h"
#include "train/settings.h"
#include "train/state.h"

namespace haarvest {

/// What every cascade builder works with: the data made ready, and the state of the run.
class Session {
 public:
  /// Checks the options and reads all the data. It borrows its arguments.
  Session(const TrainingData& data, const TrainOptions& given, const TrainCallbacks& callbacks);

  /// A stream of its own for each purpose and step.
  Random random(std::uint64_t purpose, std::uint64_t number) const;

  /// Records a finished stage or stretch that learnt from so many samples, and tells the caller.
  void report(std::size_t positive_count, std::size_t negative_count);
  /// Ends a step, and saves a checkpoint if one is due.
  void end_step();

  /// The cascade so far as a finished model.
  CascadeData model(const std::string& stopped) const;

  Watch watch;
  TrainOptions options;
  const FeaturePool pool;
  Positives positives;
  const Sizes sizes;
  const Backgrounds backgrounds;
  const Miner miner;
  const std::unique_ptr<WeakLearner> learner;
  TrainState state;

 private:
  void describe() const;

  const TrainCallbacks& callbacks_;
  Stopwatch since_report_;
  std::optional<Stopwatch> since_checkpoint_;
};

/// Labels and starting weights for positives followed by negatives, with half the weight on each.
Problem balanced_problem(const FeatureSource& features, const std::vector<double>& positive_weights,
                         const std::vector<double>& negative_weights);

}  // namespace haarvest
