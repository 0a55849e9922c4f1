// LBP features on a block of windows. Compiled once for each Highway target.

#if defined(HAARVEST_FAMILY_LBP_CODE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef HAARVEST_FAMILY_LBP_CODE_INL_H
#undef HAARVEST_FAMILY_LBP_CODE_INL_H
#else
#define HAARVEST_FAMILY_LBP_CODE_INL_H
#endif

#include "base/byte_table-inl.h"
#include "propose/integral/block-inl.h"

HWY_BEFORE_NAMESPACE();
namespace haarvest::HWY_NAMESPACE {

/// All ones where the subset holds the code. `darker(x, y)` is all ones where that cell's sum is
/// under the centre's, which is the complement of its bit, so the subset's 32 bytes are backwards.
template <typename Darker>
HWY_INLINE Shorts holds_code(const std::uint8_t* subset, const Darker& darker) {
  // An average with a mask shifts its bit in at the top.
  const hn::RebindToUnsigned<ShortTag> d;
  auto bits = hn::Zero(d);
  const auto shift_in = [&](int x, int y) HWY_ATTR {
    bits = hn::AverageRound(bits, hn::BitCast(d, darker(x, y)));
  };
  shift_in(2, 2);
  shift_in(2, 1);
  shift_in(2, 0);
  shift_in(1, 0);
  const Shorts byte = hn::BitCast(ShortTag(), hn::ShiftRight<12>(bits));
  const Shorts upper = darker(0, 0);
  // From 8 up, so that the high byte of each lane looks up a zero.
  Shorts bit = short_splat(2) - darker(1, 2);
  bit = bit + bit - darker(0, 2);
  bit = bit + bit - darker(0, 1);
#if HWY_TARGET == HWY_SCALAR
  const int held = subset[hn::GetLane(byte) - 16 * hn::GetLane(upper)] << hn::GetLane(bit) % 8;
  return short_splat((held & 0x80) != 0 ? -1 : 0);
#else
  alignas(16) static constexpr std::uint8_t kBits[16] = {0,   0,  0,  0,  0, 0, 0, 0,
                                                         128, 64, 32, 16, 8, 4, 2, 1};
  const auto look_up = [](const std::uint8_t* table, Shorts index) HWY_ATTR {
    return look_up_bytes(hn::LoadDup128(hn::Repartition<std::uint8_t, ShortTag>(), table), index);
  };
  const Shorts held = hn::IfVecThenElse(upper, look_up(subset + 16, byte), look_up(subset, byte));
  return hn::VecFromMask(ShortTag(), (held & look_up(kBits, bit)) > short_splat(0));
#endif
}

/// All ones where the feature's code is in the node's subset.
template <Shape kShape, int kStride>
HWY_INLINE Shorts lbp_holds(const Operation& op, const SplitRect* rects, Corners<kStride> at,
                            const std::uint8_t* subset) {
  const std::int32_t* c = op.corners.data();
  if constexpr (kShape == Shape::kWideLbp) {
    Ints sums[9][kHalves];
    HWY_UNROLL(1)
    for (int i = 0; i < 9; ++i) sum_pieces(rects[c[0] + i], at, sums[i]);
    return holds_code(subset, [&](int x, int y) HWY_ATTR {
      Ints differences[kHalves];
      for (int half = 0; half < kHalves; ++half)
        differences[half] = sums[3 * y + x][half] - sums[4][half];
      return hn::ShiftRight<15>(high_bits_of(differences));
    });
  } else {
    Shorts strips[4][3];  // Between neighbouring corners of each grid line.
    HWY_UNROLL(4)
    for (int y = 0; y < 4; ++y) {
      const Corners<kStride> line{at.origin + std::ptrdiff_t{c[4 + y]} * kStride};
      const Shorts second = line[c[1]];
      const Shorts third = line[c[2]];
      strips[y][0] = second - line[c[0]];
      strips[y][1] = third - second;
      strips[y][2] = line[c[3]] - third;
    }
    const Shorts centre = strips[2][1] - strips[1][1];
    return holds_code(subset, [&](int x, int y) HWY_ATTR {
      return hn::VecFromMask(ShortTag(), strips[y + 1][x] - strips[y][x] < centre);
    });
  }
}

}  // namespace haarvest::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
