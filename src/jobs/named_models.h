#pragma once

#include <filesystem>

#include "haarvest/cascade.h"

namespace haarvest {

/// load_cascade, which also knows the stock cascades that a Python package brings.
Cascade load_named_model(const std::filesystem::path& name);
/// The same, but it refuses the model of an interrupted run.
Cascade load_finished_model(const std::filesystem::path& name);

}  // namespace haarvest
