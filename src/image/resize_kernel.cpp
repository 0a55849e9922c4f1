#include "image/resize_kernel.h"

#include <array>
#include <cstring>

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

HWY_INLINE void blend_rows(const std::uint8_t* upper, const std::uint8_t* lower, int lower_weight,
                           int count, std::int16_t* blended) {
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

/// Rows of values, `pitch` apart.
template <typename Value>
struct Rows {
  Value* first;
  std::ptrdiff_t pitch;
};

#if HWY_TARGET == HWY_SCALAR

void resample_columns(const Resampler::Columns& columns, std::ptrdiff_t rows,
                      Rows<const std::int16_t> in, Rows<std::uint8_t> out) {
  for (; rows > 0; --rows, in.first += in.pitch, out.first += out.pitch) {
    for (std::size_t x = 0; x < static_cast<std::size_t>(columns.count); ++x) {
      const std::int16_t* pair = in.first + columns.left[x];
      const std::int16_t* weights = &columns.weights[2 * x];
      out.first[x] = static_cast<std::uint8_t>(
          (pair[0] * weights[0] + pair[1] * weights[1] + kRounding) >> 16);
    }
  }
}

#else

using SumTag = hn::ScalableTag<std::int32_t>;
using PairTag = hn::Repartition<std::int16_t, SumTag>;
constexpr int kColumns = static_cast<int>(hn::MaxLanes(SumTag()));

/// `reader_at(x)` gives a function that takes both source pixels of each column from x on out of a
/// row. It serves all the rows, so that what it needs stays in registers.
template <typename ReaderAt>
HWY_INLINE void weigh_pairs(const Resampler::Columns& columns, const ReaderAt& reader_at,
                            std::ptrdiff_t rows, Rows<const std::int16_t> in,
                            Rows<std::uint8_t> out) {
  const SumTag d;
  const hn::Rebind<std::uint8_t, PairTag> d8;
  const auto weighed = [&](hn::Vec<PairTag> pairs, hn::Vec<PairTag> weights) HWY_ATTR {
    auto second = hn::Zero(d);
    const auto first = hn::ReorderWidenMulAccumulate(d, pairs, weights, hn::Zero(d), second);
    return hn::BitCast(PairTag(),
                       hn::RearrangeToOddPlusEven(first, second) + hn::Set(d, kRounding));
  };
  // From the right, so that each row's start is written after the row above has overrun it.
  constexpr std::ptrdiff_t kStep = 2 * std::ptrdiff_t{kColumns};
  for (std::ptrdiff_t x = (columns.count - 1) / kStep * kStep; x >= 0; x -= kStep) {
    const auto read_left = reader_at(x);
    const auto read_right = reader_at(x + kColumns);
    const auto left_weights = hn::LoadU(PairTag(), &columns.weights[2 * x]);
    const auto right_weights = hn::LoadU(PairTag(), &columns.weights[2 * x + kStep]);
    for (std::ptrdiff_t y = 0; y < rows; ++y) {
      const std::int16_t* row = in.first + y * in.pitch;
      const auto high_halves = hn::ConcatOdd(PairTag(), weighed(read_right(row), right_weights),
                                             weighed(read_left(row), left_weights));
      hn::StoreU(hn::DemoteTo(d8, high_halves), d8, out.first + y * out.pitch + x);
    }
  }
}

HWY_INLINE void resample_columns(const Resampler::Columns& columns, std::ptrdiff_t rows,
                                 Rows<const std::int16_t> in, Rows<std::uint8_t> out) {
  const SumTag d;
  const auto gathering = [&](std::ptrdiff_t x) HWY_ATTR {
    const auto bytes = hn::ShiftLeft<1>(hn::LoadU(d, &columns.left[x]));
    return [d, bytes](const std::int16_t* row) HWY_ATTR {
      return hn::BitCast(PairTag(),
                         hn::GatherOffset(d, reinterpret_cast<const std::int32_t*>(row), bytes));
    };
  };
  const auto shuffling = [&](std::ptrdiff_t x) HWY_ATTR {
    const auto bytes =
        hn::BitCast(PairTag(), hn::LoadU(hn::RebindToUnsigned<SumTag>(), &columns.shuffle[x]));
    std::array<std::int32_t, kColumns> starts{};
    for (int i = 0; i < kColumns; i += 4) starts[i] = columns.left[x + i];
    return [bytes, starts](const std::int16_t* row) HWY_ATTR {
      return look_up_bytes(load_tables(PairTag(), row, starts.data()), bytes);
    };
  };
  if (columns.shuffle.empty()) {
    weigh_pairs(columns, gathering, rows, in, out);
  } else {
    weigh_pairs(columns, shuffling, rows, in, out);
  }
}

#endif

void resample_rows(std::span<const RowTap> rows, const Resampler::Columns& columns,
                   AlignedVector<std::int16_t>& blended, std::uint8_t* out) {
  constexpr std::ptrdiff_t kLine = 32;
  constexpr std::ptrdiff_t kLongestRead = 8;
  const std::ptrdiff_t length = (columns.source_count + kLongestRead + kLine) / kLine * kLine;
  blended.resize(std::max(blended.size(), rows.size() * length));
  std::int16_t* to = blended.data();
  for (const auto& [upper, lower, lower_weight] : rows) {
    blend_rows(upper + columns.first_source, lower + columns.first_source, lower_weight,
               columns.source_count, to);
    to += length;
  }
  resample_columns(columns, std::ssize(rows), {blended.data(), length}, {out, columns.count});
}

void halve_into(GrayView source, GrayImage& half) {
  const hn::ScalableTag<std::uint16_t> d;
  const hn::Rebind<std::uint8_t, decltype(d)> d8;
  const auto lanes = static_cast<std::ptrdiff_t>(hn::Lanes(d));
  const std::ptrdiff_t width = half.width();
  const auto pair_sums = [&](const std::uint8_t* at) HWY_ATTR {
    auto pairs = hn::Zero(d);
    std::memcpy(&pairs.raw, at, sizeof pairs.raw);
    return (pairs & hn::Set(d, 0xFF)) + hn::ShiftRight<8>(pairs);
  };
  for (int y = 0; y < half.height(); ++y) {
    const std::uint8_t* upper = source.row(2 * y);
    const std::uint8_t* lower = source.row(2 * y + 1);
    std::uint8_t* out = half.row(y);
    for (std::ptrdiff_t x = 0; x < width && width < lanes; ++x) {
      out[x] = static_cast<std::uint8_t>(
          (upper[2 * x] + upper[2 * x + 1] + lower[2 * x] + lower[2 * x + 1] + 2) >> 2);
    }
    for (std::ptrdiff_t done = 0; done < width && width >= lanes; done += lanes) {
      const std::ptrdiff_t x = std::min(done, width - lanes);
      const auto means =
          hn::ShiftRight<2>(pair_sums(upper + 2 * x) + pair_sums(lower + 2 * x) + hn::Set(d, 2));
      hn::StoreU(hn::DemoteTo(d8, hn::BitCast(hn::RebindToSigned<decltype(d)>(), means)), d8,
                 out + x);
    }
  }
}

}  // namespace
}  // namespace haarvest::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace haarvest {

HWY_EXPORT(resample_rows);
HWY_EXPORT(halve_into);

void halve_into(GrayView source, GrayImage& half) {
  HWY_DYNAMIC_DISPATCH(halve_into)(source, half);
}

void resample_rows(std::span<const RowTap> rows, const Resampler::Columns& columns,
                   AlignedVector<std::int16_t>& blended, std::uint8_t* out) {
  HWY_DYNAMIC_DISPATCH(resample_rows)(rows, columns, blended, out);
}

}  // namespace haarvest
#endif
