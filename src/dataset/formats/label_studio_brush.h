#pragma once

#include <span>

#include "dataset/formats/shape.h"

namespace haarvest {

/// What Label Studio's brush painted, in pixels, from the bytes of its `rle`. It is unreadable
/// unless they cover a picture of this size.
LabelShape brush_shape(std::span<const double> bytes, Size picture);

}  // namespace haarvest
