#pragma once

#include <cmath>

namespace haarvest {

/// The nearest multiple of 1 / `parts`. It is never -0, which would be printed with its sign.
inline double rounded_to_parts(double value, double parts) {
  return std::round(value * parts) / parts + 0.0;
}

}  // namespace haarvest
