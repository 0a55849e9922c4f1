#pragma once

#include <memory>

#include "boost/algorithms.h"

namespace haarvest {

/// The one boosting loop, under both cascades and classifiers.
class Booster {
 public:
  /// Borrows the problem's features and the learner. Goes on from `start`.
  Booster(Problem problem, const BoostOptions& options, const WeakLearner& learner,
          std::uint64_t seed, Sequence start = {});

  /// Runs a round. False, with nothing changed, if no learner can help any more.
  bool step();

  /// Scores every question afresh, after the samples behind the features have changed.
  void rescore();

  const Algorithm& algorithm() const { return *algorithm_; }
  const Problem& problem() const { return bench_.problem; }
  std::vector<double>& priors() { return bench_.problem.priors; }
  Sequence& sequence() { return bench_.sequence; }
  const Sequence& sequence() const { return bench_.sequence; }
  /// Above 0 means yes.
  const std::vector<double>& scores() const { return bench_.scores; }

 private:
  BoostOptions options_;
  const WeakLearner& learner_;
  std::uint64_t seed_;
  std::unique_ptr<Algorithm> algorithm_;
  Workbench bench_;
};

}  // namespace haarvest
