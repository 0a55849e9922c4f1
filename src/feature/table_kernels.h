#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace haarvest {

/// Rows are read in whole vectors, past the last value asked for. They are padded to a multiple of
/// this.
inline constexpr std::size_t kRowSlack = 32;

/// The weighted sum of two or three rectangles, each from four rows, times the normalisers.
void haar_rows(const std::array<const std::uint32_t*, 12>& rows, std::span<const float> weights,
               const float* normalisers, std::span<float> values);

/// LBP codes, from the rows of the grid's corners in reading order.
void lbp_rows(const std::array<const std::uint32_t*, 16>& rows, std::span<float> codes);

/// The dot product, in the same order of additions on every target. The length is a multiple of 32.
float dot_row(const std::uint32_t* row, std::span<const float> factors);

}  // namespace haarvest
