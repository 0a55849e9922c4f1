#pragma once

#include "base/random.h"
#include "haarvest/image.h"

namespace haarvest {

/// Changes a picture as lighting and cameras do, at random: gamma, contrast, shading, blur and
/// noise. `strength` 1 is what ordinary photographs span.
void degrade(GrayImage& picture, double strength, Random& random);

}  // namespace haarvest
