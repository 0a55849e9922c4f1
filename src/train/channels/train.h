#pragma once

#include "train/progress_monitor.h"

namespace haarvest::channels {

/// Trains a proposer for each branch, then a refiner for each, and calibrates them on held-out
/// pictures. It lets Interrupted out only while it has no model.
TrainResult train_branches(const TrainingData& data, TrainOptions options,
                           ProgressMonitor& monitor);

}  // namespace haarvest::channels
