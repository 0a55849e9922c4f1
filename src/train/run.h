#pragma once

#include <functional>

#include "train/plan.h"
#include "train/progress_monitor.h"

namespace haarvest {

using TrainingWork = std::function<TrainResult(const TrainPlan&, ProgressMonitor&)>;

/// What every run shares: it makes the plan, limits the threads, guards the checkpoint against
/// another run, and turns an interruption before the first stage into a result or an Error.
TrainResult run_training(const TrainingData& data, const TrainOptions& options,
                         const TrainCallbacks& callbacks, const TrainingWork& work);

}  // namespace haarvest
