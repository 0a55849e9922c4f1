#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace haarvest {

/// LBP codes, from the rows of the grid's corners in reading order.
void lbp_rows(const std::array<const std::uint32_t*, 16>& rows, std::span<float> codes);

}  // namespace haarvest
