#pragma once

// Each builder grows the state's cascade a step at a time, from wherever it stands, and says why
// it stopped. If it is interrupted, the cascade is whole.

#include "boost/booster.h"
#include "train/integral/run_log.h"
#include "train/integral/sample_supply.h"

namespace haarvest {

/// What random numbers are for. kSelection picks the samples that a step learns from.
enum RandomStream : std::uint8_t { kValidation, kPositives, kSelection, kFeatures, kBoosting };

/// What a builder works with, all of it borrowed.
struct BuildContext {
  const CascadePlan& plan;
  const SampleSupply& supply;
  ProgressMonitor& monitor;
  RunLog& log;

  /// A stream of its own for each purpose and step. The samples' own streams are under 100.
  Random random(std::uint64_t purpose, std::uint64_t number) const {
    return Random(plan.seed).fork(100 + purpose).fork(number);
  }
};

StopReason build_viola_jones(const BuildContext& context, TrainState& state);

/// Prefix or WaldBoost. With `trained`, its weak classifiers are taken in order instead of
/// boosting.
StopReason build_sequence(const BuildContext& context, TrainState& state,
                          const IntegralCascade* trained);

/// With fewer negatives than this to learn from, a step would only learn them by heart.
inline std::size_t least_negatives(const BuildContext& context, const TrainState& state) {
  constexpr std::size_t kEnough = 100;
  return state.cascade.stages.empty()
             ? 1
             : std::min(kEnough, (context.supply.counts().negatives + 3) / 4);
}

}  // namespace haarvest
