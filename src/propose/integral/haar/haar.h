#pragma once

#include "propose/integral/family.h"

namespace haarvest {

/// Viola and Jones's weighted sums of rectangles, with Lienhart's further shapes.
const IntegralFamily& haar_family();

}  // namespace haarvest
