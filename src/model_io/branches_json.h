#pragma once

#include "base/json.h"
#include "model/branch.h"

namespace haarvest {

/// The members that only a channel model's file has; docs/formats.md describes them.
void write_branches(const Cascade& model, Json& root);
Cascade read_branches(const JsonValue& root, ModelInfo info);

}  // namespace haarvest
