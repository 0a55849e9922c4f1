#pragma once

#include <cstdint>

#include "haarvest/image.h"

namespace haarvest {

/// Where the pixels of a row lie from its first, in 256ths of a source pixel. They lie evenly on a
/// line.
struct WarpOffsets {
  const std::int32_t* across = nullptr;
  const std::int32_t* down = nullptr;
  int count = 0;
};

/// Bilinear samples along a line that starts at `x`, `y`, in 256ths of a pixel from the centre of
/// the source's first. Outside the source its edge is extended.
void warp_row(GrayView source, int x, int y, const WarpOffsets& offsets, std::uint8_t* out);

}  // namespace haarvest
