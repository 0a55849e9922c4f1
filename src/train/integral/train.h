#pragma once

#include "train/plan.h"
#include "train/progress_monitor.h"

namespace haarvest {

/// A sequence is boosted a batch at a time, under exponential weights, and its thresholds are set
/// as it grows. That is no place for an algorithm with other weights, or one that revises its
/// members.
bool needs_whole_stages(Boosting algorithm);

/// By any of the three methods. It lets Interrupted out only while it has no model.
TrainResult train_integral_cascade(const TrainingData& data, const TrainPlan& plan,
                                   ProgressMonitor& monitor);

}  // namespace haarvest
