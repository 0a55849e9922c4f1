#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace haarvest {

/// The weighted sum of two or three rectangles, each from four rows, times the normalisers.
void haar_rows(const std::array<const std::uint32_t*, 12>& rows, std::span<const float> weights,
               const float* normalisers, std::span<float> values);

/// The dot product, in the same order of additions on every target. The length is a multiple of 32.
float dot_row(const std::uint32_t* row, std::span<const float> factors);

}  // namespace haarvest
