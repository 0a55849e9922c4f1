#pragma once

// Made-up pictures for the demo and the tests.

#include <cstdint>

#include "haarvest/image.h"

namespace synthetic {

/// Overlapping discs, rings, bars and stripes of every size: clutter with a photograph's
/// statistics.
haarvest::GrayImage clutter(haarvest::Size size, std::uint64_t seed);

/// A round sign with an arrow on it, on a transparent ground.
haarvest::Cutout sign(int side);

}  // namespace synthetic
