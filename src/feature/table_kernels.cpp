#include "feature/table_kernels.h"

#include <algorithm>
#include <numeric>

#include "base/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "feature/table_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "feature/lbp-inl.h"

HWY_BEFORE_NAMESPACE();
namespace haarvest::HWY_NAMESPACE {
namespace {

/// Fills `out` from `vector_at(i)`, without writing past its end.
template <typename VectorAt>
HWY_INLINE void generate(std::span<float> out, const VectorAt& vector_at) {
  std::size_t i = 0;
  for (; i + kLanes <= out.size(); i += kLanes) hn::StoreU(vector_at(i), FloatTag(), &out[i]);
  if (i == out.size()) return;
  float tail[kLanes];
  hn::StoreU(vector_at(i), FloatTag(), tail);
  std::copy_n(tail, out.size() - i, &out[i]);
}

void haar_rows(const std::array<const std::uint32_t*, 12>& given, std::span<const float> weights,
               const float* normalisers, std::span<float> values) {
  const std::array<const std::uint32_t*, 12> rows = given;  // Stores cannot alias a copy.
  const Floats first = splat(weights[0]);
  const Floats second = splat(weights[1]);
  const Floats third = splat(weights.back());
  const auto sum = [&](std::size_t row, std::size_t i) HWY_ATTR {
    return to_floats((load(rows[row] + i) - load(rows[row + 1] + i)) -
                     (load(rows[row + 2] + i) - load(rows[row + 3] + i)));
  };
  if (weights.size() == 2) {
    generate(values, [&](std::size_t i) HWY_ATTR {
      return (first * sum(0, i) + second * sum(4, i)) * load(normalisers + i);
    });
  } else {
    generate(values, [&](std::size_t i) HWY_ATTR {
      return (first * sum(0, i) + second * sum(4, i) + third * sum(8, i)) * load(normalisers + i);
    });
  }
}

void lbp_rows(const std::array<const std::uint32_t*, 16>& rows, std::span<float> codes) {
  generate(codes, [&](std::size_t i) HWY_ATTR {
    const Ints complement =
        lbp_complement([&](int x, int y) HWY_ATTR { return load(rows[4 * y + x] + i); });
    return hn::ConvertTo(FloatTag(), splat(255) - complement);
  });
}

float dot_row(const std::uint32_t* row, std::span<const float> factors) {
  constexpr std::size_t kPartialSums = 32;
  Floats sums[kPartialSums / kLanes];
  for (Floats& sum : sums) sum = splat(0.0F);
  for (std::size_t i = 0; i < factors.size(); i += kPartialSums) {
    HWY_UNROLL(4)
    for (std::size_t j = 0; j < kPartialSums / kLanes; ++j) {
      sums[j] += to_floats(load(row + i + j * kLanes)) * load(&factors[i + j * kLanes]);
    }
  }
  float partial[kPartialSums];
  for (std::size_t j = 0; j < kPartialSums / kLanes; ++j) {
    hn::StoreU(sums[j], FloatTag(), partial + j * kLanes);
  }
  return static_cast<float>(std::accumulate(partial, partial + kPartialSums, 0.0));
}

}  // namespace
}  // namespace haarvest::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace haarvest {

HWY_EXPORT(haar_rows);
HWY_EXPORT(lbp_rows);
HWY_EXPORT(dot_row);

void haar_rows(const std::array<const std::uint32_t*, 12>& rows, std::span<const float> weights,
               const float* normalisers, std::span<float> values) {
  HWY_DYNAMIC_DISPATCH(haar_rows)(rows, weights, normalisers, values);
}

void lbp_rows(const std::array<const std::uint32_t*, 16>& rows, std::span<float> codes) {
  HWY_DYNAMIC_DISPATCH(lbp_rows)(rows, codes);
}

float dot_row(const std::uint32_t* row, std::span<const float> factors) {
  return HWY_DYNAMIC_DISPATCH(dot_row)(row, factors);
}

}  // namespace haarvest
#endif
