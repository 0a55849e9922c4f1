#pragma once

#include <algorithm>
#include <cstdint>

namespace haarvest {

/// Rounded to the nearest gray level, and held within 0 .. 255.
inline std::uint8_t to_byte(float value) {
  return static_cast<std::uint8_t>(static_cast<int>(std::clamp(2 * value + 1, 0.0F, 510.0F)) / 2);
}

}  // namespace haarvest
