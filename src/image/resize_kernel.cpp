#include "image/resize_kernel.h"

#include "base/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "image/resize_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/byte_table-inl.h"

HWY_BEFORE_NAMESPACE();
namespace haarvest::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Blended values are kept less this, so that they multiply as signed numbers.
constexpr int kBias = 32768;
/// Undoes that, and rounds.
constexpr int kRounding = 256 * kBias + 32768;

void blend_rows(const std::uint8_t* upper, const std::uint8_t* lower, int lower_weight, int count,
                std::int16_t* blended) {
  const hn::ScalableTag<std::uint16_t> d;
  const hn::RebindToSigned<decltype(d)> di;
  const hn::Rebind<std::uint8_t, decltype(d)> d8;
  const int lanes = static_cast<int>(hn::Lanes(d));
  if (count < lanes) {
    for (int x = 0; x < count; ++x) {
      blended[x] = static_cast<std::int16_t>(upper[x] * (256 - lower_weight) +
                                             lower[x] * lower_weight - kBias);
    }
    return;
  }
  const auto upper_share = hn::Set(d, static_cast<std::uint16_t>(256 - lower_weight));
  const auto lower_share = hn::Set(d, static_cast<std::uint16_t>(lower_weight));
  const auto blend = [&](int x) HWY_ATTR {
    const auto sum = hn::PromoteTo(d, hn::LoadU(d8, upper + x)) * upper_share +
                     hn::PromoteTo(d, hn::LoadU(d8, lower + x)) * lower_share;
    hn::StoreU(hn::BitCast(di, sum - hn::Set(d, kBias)), di, blended + x);
  };
  for (int x = 0; x < count - lanes; x += lanes) blend(x);
  blend(count - lanes);  // The last vector overlaps instead of overrunning.
}

#if HWY_TARGET == HWY_SCALAR

void resample_columns(const Resampler::Columns& columns, const std::int16_t* blended,
                      std::uint8_t* out) {
  for (std::size_t x = 0; x < static_cast<std::size_t>(columns.count); ++x) {
    const std::int16_t* pair = blended + columns.left[x];
    const std::int16_t* weights = &columns.weights[2 * x];
    out[x] =
        static_cast<std::uint8_t>((pair[0] * weights[0] + pair[1] * weights[1] + kRounding) >> 16);
  }
}

#else

using SumTag = hn::ScalableTag<std::int32_t>;
using PairTag = hn::Repartition<std::int16_t, SumTag>;
constexpr int kColumns = static_cast<int>(hn::MaxLanes(SumTag()));

/// `pairs_at(x)` gives both source pixels of each column from x on.
template <typename PairsAt>
HWY_INLINE void weigh_pairs(const Resampler::Columns& columns, const PairsAt& pairs_at,
                            std::uint8_t* out) {
  const SumTag d;
  const std::int16_t* weights = columns.weights.data();
  const auto pixels_at = [&](std::ptrdiff_t x) HWY_ATTR {
    auto second = hn::Zero(d);
    const auto first = hn::ReorderWidenMulAccumulate(
        d, pairs_at(x), hn::LoadU(PairTag(), weights + 2 * x), hn::Zero(d), second);
    return hn::BitCast(PairTag(),
                       hn::RearrangeToOddPlusEven(first, second) + hn::Set(d, kRounding));
  };
  const hn::Rebind<std::uint8_t, PairTag> d8;
  const int count = columns.count;
  for (int x = 0; x < count; x += 2 * kColumns) {
    const auto high_halves = hn::ConcatOdd(PairTag(), pixels_at(x + kColumns), pixels_at(x));
    hn::StoreU(hn::DemoteTo(d8, high_halves), d8, out + x);
  }
}

void resample_columns(const Resampler::Columns& columns, const std::int16_t* blended,
                      std::uint8_t* out) {
  const SumTag d;
  const std::int32_t* left = columns.left.data();
  const std::uint32_t* shuffle = columns.shuffle.data();
  const auto gathered = [&](std::ptrdiff_t x) HWY_ATTR {
    const auto bytes = hn::ShiftLeft<1>(hn::LoadU(d, left + x));
    return hn::BitCast(PairTag(),
                       hn::GatherOffset(d, reinterpret_cast<const std::int32_t*>(blended), bytes));
  };
  const auto shuffled = [&](std::ptrdiff_t x) HWY_ATTR {
    const auto bytes = hn::LoadU(hn::RebindToUnsigned<SumTag>(), shuffle + x);
    return look_up_bytes(load_tables(PairTag(), blended, left + x), hn::BitCast(PairTag(), bytes));
  };
  if (columns.shuffle.empty()) {
    weigh_pairs(columns, gathered, out);
  } else {
    weigh_pairs(columns, shuffled, out);
  }
}

#endif

void resample_row(const std::uint8_t* upper, const std::uint8_t* lower, int lower_weight,
                  const Resampler::Columns& columns, std::int16_t* blended, std::uint8_t* out) {
  blend_rows(upper + columns.first_source, lower + columns.first_source, lower_weight,
             columns.source_count, blended);
  resample_columns(columns, blended, out);
}

}  // namespace
}  // namespace haarvest::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace haarvest {

HWY_EXPORT(resample_row);

void resample_row(const std::uint8_t* upper, const std::uint8_t* lower, int lower_weight,
                  const Resampler::Columns& columns, std::int16_t* blended, std::uint8_t* out) {
  HWY_DYNAMIC_DISPATCH(resample_row)(upper, lower, lower_weight, columns, blended, out);
}

}  // namespace haarvest
#endif
