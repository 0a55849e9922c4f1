#pragma once

#include <filesystem>
#include <functional>

#include "haarvest/train.h"
#include "jobs/observer.h"

namespace haarvest {

using Trainer = std::function<TrainResult(const TrainOptions&, const TrainCallbacks&)>;

/// Runs the trainer with a checkpoint, and keeps the model so far as RunFiles says. The result has
/// its model. If the run is cancelled, it throws an Error that says how to go on.
TrainResult train_to_file(const std::filesystem::path& output, TrainOptions options,
                          TrainCallbacks callbacks, const Trainer& trainer, Observer& observer);

}  // namespace haarvest
