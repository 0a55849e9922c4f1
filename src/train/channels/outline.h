#pragma once

#include <vector>

#include "image/octaves.h"
#include "image/warp.h"

namespace haarvest::channels {

/// An object's convex outline, where its box runs from -1 to 1 each way. It tells what the box
/// would be if the object were turned.
using Outline = std::vector<Point>;

/// The ellipse that fills the box.
const Outline& plain_outline();

/// Of the ellipses and parallelograms that touch all four sides of the box, the one that best
/// follows the picture's edges. `box` is in subpixels.
Outline fit_outline(const Octaves& picture, const Rect& box);

}  // namespace haarvest::channels
