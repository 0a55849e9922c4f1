#pragma once

// Made-up pictures to practise on, and for the tests.

#include <cstdint>

#include "haarvest/dataset.h"
#include "haarvest/image.h"

namespace synthetic {

/// Overlapping discs, rings, bars and stripes of every size: clutter with a photograph's
/// statistics.
haarvest::GrayImage clutter(haarvest::Size size, std::uint64_t seed);

/// A round sign with an arrow on it, on a transparent ground.
haarvest::Cutout sign(int side);

/// Colour clutter with up to three objects, annotated by class: "stop" and "ahead", which are round
/// signs, and "light", a tall traffic light. Their heights are from `least` to three times that.
haarvest::Scene street(haarvest::Size size, int least, std::uint64_t seed);

/// A colour picture as a cheap camera would take it at dusk: dim, blue, washed out and grainy.
haarvest::Picture at_dusk(haarvest::Picture picture, std::uint64_t seed);

}  // namespace synthetic
