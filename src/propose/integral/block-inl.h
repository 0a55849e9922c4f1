// A block of windows, one in each 16-bit lane. Compiled once for each Highway target.

#if defined(HAARVEST_FAMILY_INTEGRAL_BLOCK_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef HAARVEST_FAMILY_INTEGRAL_BLOCK_INL_H
#undef HAARVEST_FAMILY_INTEGRAL_BLOCK_INL_H
#else
#define HAARVEST_FAMILY_INTEGRAL_BLOCK_INL_H
#endif

#include <cstring>

#include "base/lanes-inl.h"
#include "propose/integral/program.h"

HWY_BEFORE_NAMESPACE();
namespace haarvest::HWY_NAMESPACE {

using ShortTag = hn::ScalableTag<std::int16_t>;
using Shorts = hn::Vec<ShortTag>;  ///< Sums in them wrap round.

constexpr int kBlockWindows = static_cast<int>(hn::MaxLanes(ShortTag()));
/// In 32-bit lanes a block is two vectors: its even windows, and its odd ones.
constexpr int kHalves = kBlockWindows / kLanes;
static_assert(kBlockWindows <= kMostShortLanes);

/// The integral entries of a block. Offsets count `kStride` entries each.
template <int kStride>
struct Corners {
  const std::uint16_t* origin;

  HWY_INLINE Shorts operator[](std::ptrdiff_t offset) const {
    return hn::BitCast(ShortTag(),
                       hn::LoadU(hn::RebindToUnsigned<ShortTag>(), origin + offset * kStride));
  }
};

HWY_INLINE Shorts short_splat(std::int16_t value) { return hn::Set(ShortTag(), value); }

#if HWY_TARGET == HWY_SCALAR

HWY_INLINE Ints in_high_bits(Shorts values, int /*half*/) {
  return hn::ShiftLeft<16>(hn::PromoteTo(IntTag(), values));
}
HWY_INLINE Ints as_unsigned(Shorts values, int /*half*/) {
  return hn::PromoteTo(IntTag(), values) & splat(0xFFFF);
}
HWY_INLINE Shorts high_bits_of(const Ints* halves) {
  return hn::DemoteTo(ShortTag(), hn::ShiftRight<16>(halves[0]));
}
HWY_INLINE Shorts doubled_splat(std::uint32_t doubled) {
  return short_splat(static_cast<std::int16_t>(doubled));
}

#else

/// One half's values, times 2^16.
HWY_INLINE Ints in_high_bits(Shorts values, int half) {
  const Ints pairs = hn::BitCast(IntTag(), values);
  return half == 0 ? hn::ShiftLeft<16>(pairs) : pairs & splat(-0x10000);
}
HWY_INLINE Ints as_unsigned(Shorts values, int half) {
  const Ints pairs = hn::BitCast(IntTag(), values);
  return half == 0 ? pairs & splat(0xFFFF) : as_ints(hn::ShiftRight<16>(as_words(pairs)));
}
HWY_INLINE Shorts high_bits_of(const Ints* halves) {
  return hn::OddEven(hn::BitCast(ShortTag(), halves[1]),
                     hn::BitCast(ShortTag(), hn::ShiftRight<16>(halves[0])));
}
/// From a word that holds the value twice.
HWY_INLINE Shorts doubled_splat(std::uint32_t doubled) {
  return hn::BitCast(ShortTag(), hn::Set(WordTag(), doubled));
}

#endif

/// Bit i: whether lane i is negative.
HWY_INLINE std::uint32_t sign_bits(Shorts values) {
#if HWY_TARGET == HWY_WASM  // Highway 1.0 does not use this instruction.
  return wasm_i16x8_bitmask(values.raw);
#else
  std::uint8_t bytes[8] = {};
  hn::StoreMaskBits(ShortTag(), values < short_splat(0), bytes);
  std::uint32_t bits = 0;
  std::memcpy(&bits, bytes, sizeof(bits));
  return bits;
#endif
}

/// The exact sum of a rectangle of any size.
template <int kStride>
HWY_INLINE void sum_pieces(const SplitRect& rect, Corners<kStride> at, Ints* sums) {
  for (int half = 0; half < kHalves; ++half) sums[half] = splat(0);
  const auto add = [&](Shorts piece) HWY_ATTR {
    for (int half = 0; half < kHalves; ++half) sums[half] += as_unsigned(piece, half);
  };
  int top = rect.corners[0];
  int top_end = rect.corners[1];
  for (int rows_left = rect.down; rows_left > 0; --rows_left) {
    const int bottom = rows_left > 1 ? top + rect.step_down : rect.corners[2];
    const int bottom_end = rows_left > 1 ? top_end + rect.step_down : rect.corners[3];
    Shorts before = at[bottom] - at[top];
    for (int i = 1; HWY_UNLIKELY(i < rect.across); ++i) {
      const Shorts upto = at[bottom + i * rect.step_across] - at[top + i * rect.step_across];
      add(upto - before);
      before = upto;
    }
    add(at[bottom_end] - at[top_end] - before);
    top = bottom;
    top_end = bottom_end;
  }
}

}  // namespace haarvest::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
