#pragma once

#include "base/json.h"
#include "model/branch.h"

namespace haarvest {

/// The member "deep" of a model's JSON.
Json to_json(const DeepChannels& channels);
DeepChannels read_deep_channels(const JsonValue& json, int classes);

/// The members of a model whose proposer is a deep pyramid.
void write_pyramid(const Cascade& model, Json& root);
Cascade read_pyramid(const JsonValue& root, ModelInfo info);

}  // namespace haarvest
