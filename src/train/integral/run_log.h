#pragma once

#include "train/checkpoint.h"
#include "train/integral/state.h"

namespace haarvest {

/// Tells the caller and the checkpoint how far a run has got.
class RunLog {
 public:
  RunLog(const TrainOptions& options, const ProgressMonitor& monitor)
      : monitor_(monitor), checkpoints_(options) {}

  /// Records a finished stage or stretch that learnt from so many samples.
  void report(TrainState& state, std::size_t positive_count, std::size_t negative_count);
  /// Counts a step, after which the run could be resumed.
  void end_step(TrainState& state);
  /// Makes sure that the checkpoint is of the last whole step, under a time limit.
  void flush() { checkpoints_.flush(); }

 private:
  const ProgressMonitor& monitor_;
  CheckpointWriter checkpoints_;
  Stopwatch since_report_;
};

/// The cascade so far as a finished model.
Cascade model_of(const TrainState& state, const std::string& stopped);

}  // namespace haarvest
