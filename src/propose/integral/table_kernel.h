#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "haarvest/image.h"

namespace haarvest {

/// The windows that one call of sum_windows takes.
inline constexpr std::size_t kTableBatch = 32;

/// Writes upright integral images as WindowSums numbers their corners: corner c of window i goes to
/// entries[c * pitch + i]. `squares` gets the sums of squares over the inner rectangles. Both are
/// written for kTableBatch windows; there may be fewer, but not none.
void sum_windows(std::span<const GrayView> windows, std::uint32_t* entries, std::size_t pitch,
                 std::uint32_t* squares);

/// Writes the output of each value's bin, as ReferenceEvaluator chooses it.
void look_up_bins(std::span<const float> values, float start, float per_unit,
                  std::span<const float> choices, float* outputs);

}  // namespace haarvest
