#pragma once

#include <string>
#include <vector>

#include "train/session.h"

namespace haarvest {

/// Completes "Training stopped because ...".
std::string explain(StopReason stop, const Session& session);

/// What would improve the model, most useful first.
std::vector<std::string> advise(StopReason stop, const Session& session);

/// For a run that could not make even one stage.
[[noreturn]] void fail_without_stage(StopReason stop, const Session& session);

}  // namespace haarvest
