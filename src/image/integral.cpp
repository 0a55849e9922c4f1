#include "image/integral.h"

#include <algorithm>

#include "base/aligned.h"
#include "base/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "image/integral.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace haarvest::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

#if HWY_TARGET == HWY_SCALAR

template <typename Tag>
HWY_INLINE hn::Vec<Tag> running_sums(Tag /*d*/, hn::Vec<Tag> values, hn::Vec<Tag>& carry) {
  carry += values;
  return carry;
}

template <typename Tag>
HWY_INLINE hn::Vec<Tag> load_pairs(Tag d, const std::uint8_t* pixels) {
  return hn::Set(d, static_cast<hn::TFromD<Tag>>(pixels[0] | pixels[1] << 8U));
}

#else

/// Each 128-bit block takes the one `kBy` below it, and the lowest take the highest.
template <int kBy, typename Tag>
HWY_INLINE hn::Vec<Tag> rotate_blocks(Tag d, hn::Vec<Tag> values) {
  const hn::Repartition<std::uint32_t, Tag> words;
  constexpr std::uint32_t kWords = hn::MaxLanes(words);
  if constexpr (kWords == 8) {
    return hn::SwapAdjacentBlocks(values);
  } else {
    const auto from = hn::Iota(words, kWords - 4 * kBy) & hn::Set(words, kWords - 1);
    return hn::BitCast(
        d, hn::TableLookupLanes(hn::BitCast(words, values), hn::IndicesFromVec(words, from)));
  }
}

/// Running sums of the lanes, on top of `carry`, which then takes their total.
template <typename Tag>
HWY_INLINE hn::Vec<Tag> running_sums(Tag d, hn::Vec<Tag> values, hn::Vec<Tag>& carry) {
  constexpr int kInBlock = 16 / sizeof(hn::TFromD<Tag>);
  constexpr int kBlocks = hn::MaxLanes(d) / kInBlock;
  values += hn::ShiftLeftLanes<1>(d, values);
  values += hn::ShiftLeftLanes<2>(d, values);
  if constexpr (kInBlock == 8) values += hn::ShiftLeftLanes<4>(d, values);
  const hn::Repartition<std::uint32_t, Tag> words;
  const auto last_lane = hn::Set(words, kInBlock == 8 ? 0x0F0E0F0EU : 0x0F0E0D0CU);
  auto total = hn::TableLookupBytes(values, hn::BitCast(d, last_lane));
  // Each round doubles the run of blocks that `total` covers, and counts those that lie below.
  if constexpr (kBlocks > 1) {
    auto before = rotate_blocks<1>(d, total);
    values += hn::IfThenZeroElse(hn::FirstN(d, kInBlock), before);
    if constexpr (kBlocks == 4) {
      const auto pair = total + hn::IfThenZeroElse(hn::FirstN(d, kInBlock), before);
      values += hn::IfThenZeroElse(hn::FirstN(d, 2 * kInBlock), rotate_blocks<2>(d, pair));
      total += before;
      before = rotate_blocks<2>(d, total);
    }
    total += before;
  }
  values += carry;
  carry += total;
  return values;
}

/// Two neighbouring pixels in the low bytes of each lane.
template <typename Tag>
HWY_INLINE hn::Vec<Tag> load_pairs(Tag d, const std::uint8_t* pixels) {
  const hn::Rebind<std::uint16_t, Tag> d16;
  const auto pairs =
      hn::BitCast(d16, hn::LoadU(hn::Repartition<std::uint8_t, decltype(d16)>(), pixels));
  if constexpr (sizeof(hn::TFromD<Tag>) == 2) {
    return pairs;
  } else {
    return hn::PromoteTo(d, pairs);
  }
}

#endif

/// Adds a row of pixels, or of their squares if entries have 32 bits, to the row `above`.
template <typename Entry>
void add_row(const IntegralTile::Shape& shape, const std::uint8_t* pixels, const Entry* above,
             Entry* out) {
  const hn::ScalableTag<Entry> d;
  constexpr int kSums = hn::MaxLanes(d);
  const auto term = [](auto values)
                        HWY_ATTR { return sizeof(Entry) == 4 ? values * values : values; };
  const auto store = [&](auto sums, int at)
                         HWY_ATTR { hn::StoreU(sums + hn::LoadU(d, above + at), d, out + at); };
  const int width = shape.width;
  const int odd_start = shape.layout.odd_start;
  auto carry = hn::Zero(d);
  out[0] = 0;
  if (shape.layout.step == 1) {
    const hn::Rebind<std::uint8_t, decltype(d)> d8;
    for (int x = 0; x < width; x += kSums) {
      store(running_sums(d, term(hn::PromoteTo(d, hn::LoadU(d8, pixels + x))), carry), x + 1);
    }
    return;
  }
  // Sums of pairs of pixels give the even columns; the odd ones are one pixel short of them.
  for (int x = 0; 2 * x < width; x += kSums, pixels += 2 * std::ptrdiff_t{kSums}) {
    const auto pairs = load_pairs(d, pixels);
    const auto second = term(hn::ShiftRight<8>(pairs));
    const auto sums = running_sums(d, term(pairs & hn::Set(d, 0xFF)) + second, carry);
    store(sums, x + 1);
    store(sums - second, odd_start + x);
  }
}

/// A tilted entry is the difference of the rows' running sums, gathered along its two diagonals.
/// `old` and `now` hold both diagonals' totals, for the row above and for this one.
void add_tilted_row(const IntegralTile::Shape& shape, const std::uint16_t* old, std::uint16_t* now,
                    std::uint16_t* sums) {
  const hn::ScalableTag<std::uint16_t> d;
  const IntegralLayout layout = shape.layout;
  const int last = shape.width / layout.step;
  const auto row_sums = [&](int at) HWY_ATTR {
    return hn::LoadU(d, sums + at) - hn::LoadU(d, sums + at - layout.pitch);
  };
  for (int phase = 0; phase < layout.step; ++phase) {
    const int here = layout.offset(phase, 0);
    const int after = layout.offset(phase + 1, 0);
    const int before = layout.offset(phase + layout.step - 1, 0) - 1;
    for (int x = 0; x <= last; x += static_cast<int>(hn::Lanes(d))) {
      const auto rising = hn::LoadU(d, old + after + x) + row_sums(here + x);
      const auto falling = hn::LoadU(d, old + layout.pitch + before + x) + row_sums(before + x);
      hn::StoreU(rising, d, now + here + x);
      hn::StoreU(falling, d, now + layout.pitch + here + x);
      hn::StoreU(rising - falling, d,
                 sums + layout.offset(0, 0, IntegralPlane::kTilted) + here + x);
    }
  }
}

void add_sums(const IntegralTile::Shape& shape, const std::uint8_t* pixels,
              const std::uint16_t* old_diagonals, std::uint16_t* diagonals, std::uint16_t* out) {
  add_row(shape, pixels, out - shape.layout.pitch, out);
  if (shape.tilted) add_tilted_row(shape, old_diagonals, diagonals, out);
}

void add_squares(const IntegralTile::Shape& shape, const std::uint8_t* pixels,
                 const std::uint32_t* above, std::uint32_t* out) {
  add_row(shape, pixels, above, out);
}

}  // namespace
}  // namespace haarvest::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace haarvest {
namespace {

/// Room for rows whose column 1, where vectors are stored from, starts a cache line.
template <typename Entry>
Entry* rows_in(std::vector<Entry>& room, int entries) {
  return aligned_room(room, entries + 2 * kMostShortLanes) + kMostShortLanes - 1;
}

}  // namespace

HWY_EXPORT(add_sums);
HWY_EXPORT(add_squares);

void IntegralTile::reset(const Shape& shape) {
  shape_ = shape;
  rows_ = 0;
  const IntegralLayout& layout = shape.layout;
  const IntegralPlane last = shape.tilted ? IntegralPlane::kTilted : IntegralPlane::kSums;
  sums_ = rows_in(sum_room_, layout.offset(0, layout.rows, last));
  std::fill_n(sums_, layout.pitch, 0);
  squares_ = rows_in(square_room_, layout.offset(0, shape.square_rows + 1));
  std::fill_n(squares_, layout.pitch, 0);
  if (!shape.tilted) return;
  std::fill_n(sums_ + layout.offset(0, 0, IntegralPlane::kTilted), layout.pitch, 0);
  diagonals_.assign(4 * static_cast<std::size_t>(layout.pitch), 0);
}

void IntegralTile::append(const std::uint8_t* pixels) {
  const auto diagonals_of = [&](int row) {
    const int first = row % 2 * 2 * shape_.layout.pitch;
    return shape_.tilted ? diagonals_.data() + first : nullptr;
  };
  HWY_DYNAMIC_DISPATCH(add_sums)
  (shape_, pixels, diagonals_of(rows_), diagonals_of(rows_ + 1),
   sums_ + shape_.layout.offset(0, rows_ + 1));
  if (shape_.square_rows > 0) {
    HWY_DYNAMIC_DISPATCH(add_squares)
    (shape_, pixels, squares(rows_), squares_ + square_row(rows_ + 1));
  }
  ++rows_;
}

}  // namespace haarvest
#endif
