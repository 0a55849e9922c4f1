#pragma once

#include <string>
#include <vector>

#include "train/integral/builders.h"

namespace haarvest {

/// Completes "Training stopped because ...".
std::string explain(StopReason stop, const BuildContext& context, const TrainState& state);

/// Why the cascade falls short, as far as its training shows.
std::string cause_in_training(StopReason stop, const CascadePlan& plan, const TrainState& state);

/// Adds what holds for Haar and LBP cascades alone.
void add_advice(StopReason stop, const TrainState& state, std::vector<std::string>& advice);

/// For a run that could not make even one stage.
[[noreturn]] void fail_without_stage(StopReason stop, const TrainState& state);

}  // namespace haarvest
