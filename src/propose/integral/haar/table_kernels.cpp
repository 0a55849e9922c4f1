#include "propose/integral/haar/table_kernels.h"

#include <numeric>

#include "base/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "propose/integral/haar/table_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace haarvest::HWY_NAMESPACE {
namespace {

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
HWY_EXPORT(dot_row);

void haar_rows(const std::array<const std::uint32_t*, 12>& rows, std::span<const float> weights,
               const float* normalisers, std::span<float> values) {
  HWY_DYNAMIC_DISPATCH(haar_rows)(rows, weights, normalisers, values);
}

float dot_row(const std::uint32_t* row, std::span<const float> factors) {
  return HWY_DYNAMIC_DISPATCH(dot_row)(row, factors);
}

}  // namespace haarvest
#endif
