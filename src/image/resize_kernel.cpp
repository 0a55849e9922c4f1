#include "image/resize_kernel.h"

#include "base/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "image/resize_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace haarvest::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

void blend_rows(const std::uint8_t* upper, const std::uint8_t* lower, int lower_weight, int count,
                std::uint16_t* blended) {
  const hn::CappedTag<std::uint16_t, 16> d;
  const hn::Rebind<std::uint8_t, decltype(d)> d8;
  const int lanes = static_cast<int>(hn::Lanes(d));
  if (count < lanes) {
    for (int x = 0; x < count; ++x) {
      blended[x] =
          static_cast<std::uint16_t>(upper[x] * (256 - lower_weight) + lower[x] * lower_weight);
    }
    return;
  }
  const auto upper_share = hn::Set(d, static_cast<std::uint16_t>(256 - lower_weight));
  const auto lower_share = hn::Set(d, static_cast<std::uint16_t>(lower_weight));
  for (int next = 0; next < count; next += lanes) {
    const int x = HWY_MIN(next, count - lanes);  // The last vector overlaps instead of overrunning.
    hn::StoreU(hn::PromoteTo(d, hn::LoadU(d8, upper + x)) * upper_share +
                   hn::PromoteTo(d, hn::LoadU(d8, lower + x)) * lower_share,
               d, blended + x);
  }
}

#if HWY_TARGET == HWY_SCALAR

void resample_columns(const Resampler::Columns& columns, const std::uint16_t* blended,
                      std::uint8_t* out) {
  for (std::size_t x = 0; x < columns.left.size(); ++x) {
    const std::uint16_t* pair = blended + columns.left[x];
    const int weight = columns.weight[x];
    out[x] = static_cast<std::uint8_t>((pair[0] * (256 - weight) + pair[1] * weight + 32768) >> 16);
  }
}

#else

using Words = hn::CappedTag<std::uint32_t, 8>;

/// For each four columns, the eight source pixels from the first one's.
HWY_INLINE auto load_sources(const std::uint16_t* blended, const std::int32_t* left) {
  const hn::Full128<std::uint16_t> half;
#if HWY_TARGET == HWY_AVX2
  return hn::Combine(hn::Twice<decltype(half)>(), hn::LoadU(half, blended + left[4]),
                     hn::LoadU(half, blended + left[0]));
#else
  return hn::LoadU(half, blended + left[0]);
#endif
}

HWY_INLINE void store_blend(hn::Vec<Words> pairs, const std::int32_t* weights, std::uint8_t* out) {
  const hn::RebindToSigned<Words> d;
  const hn::Rebind<std::uint8_t, Words> d8;
  const auto left = hn::BitCast(d, pairs & hn::Set(Words(), 0xFFFF));
  const auto right = hn::BitCast(d, hn::ShiftRight<16>(pairs));
  const auto sum = hn::ShiftLeft<8>(left) + (right - left) * hn::LoadU(d, weights);
  hn::StoreU(hn::DemoteTo(d8, hn::ShiftRight<16>(sum + hn::Set(d, 32768))), d8, out);
}

void resample_columns(const Resampler::Columns& columns, const std::uint16_t* blended,
                      std::uint8_t* out) {
  const Words d;
  const hn::RebindToSigned<Words> di;
  const std::size_t count = columns.left.size();
  const std::int32_t* left = columns.left.data();
  const std::int32_t* weights = columns.weight.data();
  const std::uint32_t* shuffle = columns.shuffle.data();
  if (columns.shuffle.empty()) {
    const auto* pairs = reinterpret_cast<const std::uint32_t*>(blended);
    for (std::size_t x = 0; x < count; x += hn::Lanes(d)) {
      const auto bytes = hn::ShiftLeft<1>(hn::LoadU(di, left + x));
      store_blend(hn::GatherOffset(d, pairs, bytes), weights + x, out + x);
    }
    return;
  }
  for (std::size_t x = 0; x < count; x += hn::Lanes(d)) {
    const auto sources = hn::BitCast(d, load_sources(blended, left + x));
    store_blend(hn::TableLookupBytes(sources, hn::LoadU(d, shuffle + x)), weights + x, out + x);
  }
}

#endif

void resample_row(const std::uint8_t* upper, const std::uint8_t* lower, int lower_weight,
                  const Resampler::Columns& columns, std::uint16_t* blended, std::uint8_t* out) {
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
                  const Resampler::Columns& columns, std::uint16_t* blended, std::uint8_t* out) {
  HWY_DYNAMIC_DISPATCH(resample_row)(upper, lower, lower_weight, columns, blended, out);
}

}  // namespace haarvest
#endif
