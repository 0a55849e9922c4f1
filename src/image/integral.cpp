#include "image/integral.h"

#include <algorithm>

#include "base/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "image/integral.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace haarvest::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Words = hn::CappedTag<std::uint32_t, 8>;
using Vector = hn::Vec<Words>;
constexpr int kLanes = static_cast<int>(hn::MaxLanes(Words()));

/// Running sums of the lanes, on top of `carry`, which then takes their total.
HWY_INLINE Vector running_sums(Vector values, Vector& carry) {
#if HWY_TARGET == HWY_SCALAR
  carry += values;
  return carry;
#else
  const Words d;
  values += hn::ShiftLeftLanes<1>(d, values);
  values += hn::ShiftLeftLanes<2>(d, values);
  Vector total = hn::Broadcast<3>(values);
#if HWY_TARGET == HWY_AVX2
  values += hn::ConcatLowerLower(d, total, hn::Zero(d));
  total += hn::SwapAdjacentBlocks(total);
#endif
  values += carry;
  carry += total;
  return values;
#endif
}

HWY_INLINE void store_below(Vector sums, int pitch, std::uint32_t* out) {
  hn::StoreU(sums + hn::LoadU(Words(), out - pitch), Words(), out);
}

template <bool kSquares>
void add_row(const IntegralTile::Shape& shape, const std::uint8_t* pixels, std::uint32_t* out) {
  const Words d;
  const hn::Rebind<std::uint8_t, Words> d8;
  const int pitch = shape.layout.pitch;
  const int width = shape.width;
  Vector carry = hn::Zero(d);
  out[0] = 0;
  for (int x = 0; x < width; x += kLanes) {
    const Vector values = hn::PromoteTo(d, hn::LoadU(d8, pixels + x));
    store_below(running_sums(kSquares ? values * values : values, carry), pitch, out + x + 1);
  }
}

/// Sums pairs of pixels, which gives the even columns; the odd ones are one pixel short of them.
template <bool kSquares>
void add_split_row(const IntegralTile::Shape& shape, const std::uint8_t* pixels,
                   std::uint32_t* out) {
  const Words d;
  const int pitch = shape.layout.pitch;
  const int pair_count = (shape.width + 1) / 2;
  std::uint32_t* odd_columns = out + shape.layout.pitch / 2;
  Vector carry = hn::Zero(d);
  out[0] = 0;
  for (std::ptrdiff_t x = 0; x < pair_count; x += kLanes) {
#if HWY_TARGET == HWY_SCALAR
    Vector first = hn::Set(d, pixels[2 * x]);
    Vector second = hn::Set(d, pixels[2 * x + 1]);
#else
    const hn::Repartition<std::uint16_t, Words> d16;
    const hn::Rebind<std::uint8_t, decltype(d16)> d8;
    const Vector pairs = hn::BitCast(d, hn::PromoteTo(d16, hn::LoadU(d8, pixels + 2 * x)));
    Vector first = pairs & hn::Set(d, 0xFFFF);
    Vector second = hn::ShiftRight<16>(pairs);
#endif
    if (kSquares) {
      first *= first;
      second *= second;
    }
    const Vector sums = running_sums(first + second, carry);
    store_below(sums, pitch, out + x + 1);
    store_below(sums - second, pitch, odd_columns + x);
  }
}

/// A tilted entry is the difference of the rows' running sums, gathered along its two diagonals.
/// `old` and `now` hold both diagonals' totals, for the row above and for this one.
void add_tilted_row(const IntegralTile::Shape& shape, const std::uint32_t* old, std::uint32_t* now,
                    std::uint32_t* sums) {
  const Words d;
  const IntegralLayout layout = shape.layout;
  const int last = shape.width / layout.step;
  const auto row_sums = [&](int at) HWY_ATTR {
    return hn::LoadU(d, sums + at) - hn::LoadU(d, sums + at - layout.pitch);
  };
  for (int phase = 0; phase < layout.step; ++phase) {
    const int here = layout.offset(phase, 0);
    const int after = layout.offset(phase + 1, 0);
    const int before = layout.offset(phase + layout.step - 1, 0) - 1;
    for (int x = 0; x <= last; x += kLanes) {
      const Vector rising = hn::LoadU(d, old + after + x) + row_sums(here + x);
      const Vector falling = hn::LoadU(d, old + layout.pitch + before + x) + row_sums(before + x);
      hn::StoreU(rising, d, now + here + x);
      hn::StoreU(falling, d, now + layout.pitch + here + x);
      hn::StoreU(rising - falling, d, sums + layout.offset(0, 0, Plane::kTilted) + here + x);
    }
  }
}

void integrate_row(const IntegralTile::Shape& shape, const std::uint8_t* pixels,
                   const std::uint32_t* old_diagonals, std::uint32_t* diagonals,
                   std::uint32_t* out) {
  std::uint32_t* squares = out + shape.layout.offset(0, 0, Plane::kSquares);
  if (shape.layout.step == 2) {
    add_split_row<false>(shape, pixels, out);
    if (shape.squares) add_split_row<true>(shape, pixels, squares);
  } else {
    add_row<false>(shape, pixels, out);
    if (shape.squares) add_row<true>(shape, pixels, squares);
  }
  if (shape.tilted) add_tilted_row(shape, old_diagonals, diagonals, out);
}

}  // namespace
}  // namespace haarvest::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace haarvest {

HWY_EXPORT(integrate_row);

void IntegralTile::reset(const Shape& shape) {
  shape_ = shape;
  rows_ = 0;
  const IntegralLayout& layout = shape.layout;
  const Plane last = shape.tilted ? Plane::kTilted : shape.squares ? Plane::kSquares : Plane::kSums;
  const std::size_t needed = kGuard + layout.offset(0, layout.rows, last);
  if (entries_.size() < needed) entries_.resize(needed);
  for (const Plane plane : {Plane::kSums, Plane::kSquares, Plane::kTilted}) {
    if (plane <= last) std::fill_n(&entries_[kGuard + layout.offset(0, 0, plane)], layout.pitch, 0);
  }
  if (shape.tilted) diagonals_.assign(4 * static_cast<std::size_t>(shape.layout.pitch), 0);
}

void IntegralTile::append(const std::uint8_t* pixels) {
  const auto diagonals_of = [&](int row) {
    const int first = row % 2 * 2 * shape_.layout.pitch;
    return shape_.tilted ? diagonals_.data() + first : nullptr;
  };
  HWY_DYNAMIC_DISPATCH(integrate_row)
  (shape_, pixels, diagonals_of(rows_), diagonals_of(rows_ + 1),
   entries_.data() + index_of(rows_ + 1));
  ++rows_;
}

}  // namespace haarvest
#endif
