#pragma once

#include "base/json.h"
#include "model/deep_channels.h"

namespace haarvest {

/// The member "deep" of a model's JSON.
Json to_json(const DeepChannels& channels);
DeepChannels read_deep_channels(const JsonValue& json, int classes);

}  // namespace haarvest
