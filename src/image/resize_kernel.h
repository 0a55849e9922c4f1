#pragma once

#include <cstdint>
#include <span>

#include "image/resize.h"

namespace haarvest {

/// A row of the result lies between these two of the source.
struct RowTap {
  const std::uint8_t* upper;
  const std::uint8_t* lower;
  int lower_weight;  ///< In 256ths.
};

/// Blends each pair of source rows, and resamples along the result. It writes the rows without
/// gaps, and may spoil Resampler::kSlack bytes past the last. `blended` is scratch.
void resample_rows(std::span<const RowTap> rows, const Resampler::Columns& columns,
                   AlignedVector<std::int16_t>& blended, std::uint8_t* out);

/// `half` has its size already.
void halve_into(GrayView source, GrayImage& half);

}  // namespace haarvest
