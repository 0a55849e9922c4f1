// Haar features on a block of windows. Compiled once for each Highway target.

#if defined(HAARVEST_FAMILY_HAAR_VALUE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef HAARVEST_FAMILY_HAAR_VALUE_INL_H
#undef HAARVEST_FAMILY_HAAR_VALUE_INL_H
#else
#define HAARVEST_FAMILY_HAAR_VALUE_INL_H
#endif

#include "propose/integral/block-inl.h"

HWY_BEFORE_NAMESPACE();
namespace haarvest::HWY_NAMESPACE {

template <int kStride>
HWY_INLINE Shorts rect_sum(Corners<kStride> at, const std::int32_t* corners) {
  return (at[corners[0]] - at[corners[1]]) - (at[corners[2]] - at[corners[3]]);
}

template <Shape kShape, int kStride>
HWY_INLINE Shorts narrow_haar_value(const Operation& op, Corners<kStride> at) {
  const std::int32_t* c = op.corners.data();
  if constexpr (kShape == Shape::kEdge) {
    const Shorts middle = at[c[4]] - at[c[5]];
    return (at[c[0]] + at[c[1]] + middle) - (at[c[2]] + at[c[3]] - middle);
  } else if constexpr (kShape == Shape::kChecker) {
    const auto four = [&](std::size_t i) HWY_ATTR {
      return (at[c[i]] + at[c[i + 1]]) + (at[c[i + 2]] + at[c[i + 3]]);
    };
    const Shorts centre = at[c[8]];
    const Shorts half = centre + centre - four(4);
    return (four(0) + half + half) * doubled_splat(op.weight);
  } else {
    return rect_sum(at, c + 4) * doubled_splat(op.weight) - rect_sum(at, c);
  }
}

/// The feature's value on each half, rounded exactly as in the plain evaluator. `normalisers` are
/// divided by kNormaliserScale.
template <Shape kShape, int kStride>
HWY_INLINE void haar_values(const Operation& op, const SplitRect* rects, Corners<kStride> at,
                            const Floats* normalisers, Floats* values) {
  if constexpr (kShape == Shape::kWide) {
    for (int half = 0; half < kHalves; ++half) values[half] = splat(0.0F);
    for (const SplitRect& rect : std::span(rects + op.corners[0], op.corners[1])) {
      Ints sums[kHalves];
      sum_pieces(rect, at, sums);
      for (int half = 0; half < kHalves; ++half)
        values[half] += splat(rect.weight) * hn::ConvertTo(FloatTag(), sums[half]);
    }
    for (int half = 0; half < kHalves; ++half)
      values[half] *= normalisers[half] * splat(kNormaliserScale);
  } else if constexpr (kShape == Shape::kTwoParts) {
    const Shorts part = rect_sum(at, &op.corners[4]);
    const Shorts rest = rect_sum(at, op.corners.data()) - part;
    const Ints weight = splat(static_cast<std::int32_t>(op.weight));
    for (int half = 0; half < kHalves; ++half) {
      const Ints value = as_unsigned(part, half) * weight - as_unsigned(rest, half);
      values[half] =
          hn::ConvertTo(FloatTag(), value) * (normalisers[half] * splat(kNormaliserScale));
    }
  } else {
    const Shorts value = narrow_haar_value<kShape>(op, at);
    for (int half = 0; half < kHalves; ++half)
      values[half] = hn::ConvertTo(FloatTag(), in_high_bits(value, half)) * normalisers[half];
  }
}

}  // namespace haarvest::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
