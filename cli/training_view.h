#pragma once

#include <filesystem>
#include <functional>

#include "haarvest/train.h"

namespace haarvest::cli {

/// Callbacks that show the bar, the notes and a line per stage, stop at Ctrl-C, and hand each
/// stage's model to `keep`.
TrainCallbacks training_view(std::function<void(const Cascade&)> keep = {});

/// Why it stopped, where the model is, and what would improve it.
void say_outcome(const TrainResult& result, const std::filesystem::path& model);

}  // namespace haarvest::cli
