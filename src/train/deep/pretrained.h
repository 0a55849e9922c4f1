#pragma once

#include <string_view>

#include "deep/network.h"

namespace haarvest::deep {

/// Whether the build has the backbone's weights.
bool has_pretrained_weights();

/// The backbone up to so many levels, with the weights that were learnt from ImageNet.
Network pretrained_backbone(int levels);

/// The bytes of a tensor of floats in the original file, or none. The build generates this.
std::string_view pretrained_tensor(std::string_view name);

}  // namespace haarvest::deep
