#pragma once

#include "propose/integral/program.h"

namespace haarvest {

/// The cheapest of the kernel's shapes that gives the feature's exact value. A wide one adds to
/// `rects`.
Operation haar_operation(const Feature& feature, const IntegralLayout& layout,
                         std::vector<SplitRect>& rects);

}  // namespace haarvest
