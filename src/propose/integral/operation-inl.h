// One operation of a program on a few blocks of windows. Compiled once for each Highway target.

#if defined(HAARVEST_FAMILY_INTEGRAL_OPERATION_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef HAARVEST_FAMILY_INTEGRAL_OPERATION_INL_H
#undef HAARVEST_FAMILY_INTEGRAL_OPERATION_INL_H
#else
#define HAARVEST_FAMILY_INTEGRAL_OPERATION_INL_H
#endif

#include "base/byte_table-inl.h"
#include "propose/integral/haar/value-inl.h"
#include "propose/integral/kernels.h"
#include "propose/integral/lbp/code-inl.h"

HWY_BEFORE_NAMESPACE();
namespace haarvest::HWY_NAMESPACE {

/// The blocks that share each operation's constants, and their running totals.
template <int kBlocks, int kStride>
struct Group {
  // A constructor that the compiler writes would lack the target's attributes, which NEON needs.
  HWY_INLINE Group() {}  // NOLINT(modernize-use-equals-default)

  Corners<kStride> corners[kBlocks];
  Floats normalisers[kBlocks][kHalves];
  Ints totals[kBlocks][kHalves];
};

/// What operations refer to.
struct Operands {
  const std::int32_t* tables;
  const SplitRect* rects;
  std::int16_t* reach;  ///< For each slot and block, a mask of the windows that reach a node.
};

/// Adds the outputs of any number of bins, given each window's place among them.
HWY_INLINE void add_gathered(const Operation& op, const std::int32_t* table, const Floats* places,
                             Ints* totals) {
  const Floats last = splat(static_cast<float>(op.last_bin));
  for (int half = 0; half < kHalves; ++half)
    totals[half] += hn::GatherIndex(IntTag(), table, truncate_within(places[half], last));
}

#if HWY_TARGET == HWY_SCALAR

HWY_INLINE void add_shuffled(const Operation& op, const std::int32_t* table, const Floats* places,
                             Ints* totals) {
  add_gathered(op, table, places, totals);
}

#else

/// Towards zero, for values that fit. Highway's conversion costs five instructions, to saturate.
HWY_INLINE Ints truncated(Floats values) {
#if HWY_TARGET == HWY_EMU128
  return hn::ConvertTo(IntTag(), values);
#else
  using Raw [[gnu::vector_size(sizeof(values.raw))]] = std::int32_t;
  return Ints{decltype(Ints::raw)(__builtin_convertvector(values.raw, Raw))};
#endif
}

/// The same for up to kShuffledBins, and places that fit an integer.
HWY_INLINE void add_shuffled(const Operation& op, const std::int32_t* table, const Floats* places,
                             Ints* totals) {
  const IntTag d;
  if constexpr (kLanes >= kShuffledBins) {
    for (int half = 0; half < kHalves; ++half) {
      const Ints bins = hn::Min(hn::Max(truncated(places[half]), splat(0)), splat(op.last_bin));
      totals[half] += hn::TableLookupLanes(hn::LoadU(d, table), hn::IndicesFromVec(d, bins));
    }
  } else {
    // Each byte of the outputs has a table of its own, and the results are woven together again.
    const hn::Repartition<std::uint8_t, IntTag> d8;
    const Shorts both =
        hn::ReorderDemote2To(ShortTag(), truncated(places[0]), truncated(places[1]));
    const Shorts bins = hn::Min(hn::Max(both, short_splat(0)), short_splat(kShuffledBins - 1));
    const auto low_bytes = hn::Set(hn::Repartition<std::uint64_t, IntTag>(), 0x0E0C0A0806040200U);
    const auto indices = look_up_bytes(bins, hn::BitCast(d8, low_bytes));
    const auto* planes = reinterpret_cast<const std::uint8_t*>(table + kShuffledBins);
    const auto two_bytes = [&](std::size_t first) HWY_ATTR {
      const auto byte = [&](std::size_t i) HWY_ATTR {
        return look_up_bytes(hn::LoadDup128(d8, planes + i * kShuffledBins), indices);
      };
      return hn::BitCast(ShortTag(), hn::InterleaveLower(d8, byte(first), byte(first + 1)));
    };
    const Shorts low = two_bytes(0);
    const Shorts high = two_bytes(2);
    totals[0] += hn::BitCast(d, hn::InterleaveLower(ShortTag(), low, high));
    totals[1] += hn::BitCast(d, hn::InterleaveUpper(ShortTag(), low, high));
  }
}

#endif

/// Passes the windows that reach a node on to its children, and gives those that go left.
HWY_INLINE Shorts branch(const Operation& op, Shorts goes_left, std::int16_t* reach) {
  constexpr std::ptrdiff_t kSlotSize = kGroupBlocks * kBlockWindows;
  const ShortTag d;
  const Shorts here = hn::LoadU(d, reach + op.slot * kSlotSize);
  const Shorts left = here & goes_left;
  hn::StoreU(left, d, reach + op.left_slot * kSlotSize);
  hn::StoreU(here ^ left, d, reach + op.right_slot * kSlotSize);
  return left;
}

HWY_INLINE void add_where(Shorts mask, std::int32_t output, Ints* totals) {
  for (int half = 0; half < kHalves; ++half)
    totals[half] += hn::ShiftRight<31>(in_high_bits(mask, half)) & splat(output);
}

/// Adds one operation's output to one block's totals.
template <Shape kShape, Rule kRule, int kStride>
HWY_INLINE void apply(const Operation& op, const Operands& operands, Corners<kStride> at,
                      const Floats* normalisers, std::int16_t* reach, Ints* totals) {
  if constexpr (kShape == Shape::kLbp || kShape == Shape::kWideLbp) {
    const Shorts left = lbp_holds<kShape>(
        op, operands.rects, at, reinterpret_cast<const std::uint8_t*>(operands.tables + op.table));
    add_where(kRule == Rule::kNode ? branch(op, left, reach) : left, op.left, totals);
  } else {
    Floats values[kHalves];
    haar_values<kShape>(op, operands.rects, at, normalisers, values);
    if constexpr (kRule == Rule::kBins) {
      for (Floats& value : values) value = (value - splat(op.threshold)) * splat(op.per_unit);
      if (kShape == Shape::kWide && !op.shuffled) {
        add_gathered(op, operands.tables + op.table, values, totals);
      } else {
        add_shuffled(op, operands.tables + op.table, values, totals);
      }
    } else {
      Ints left[kHalves];
      for (int half = 0; half < kHalves; ++half) {
        left[half] =
            hn::BitCast(IntTag(), hn::VecFromMask(FloatTag(), values[half] < splat(op.threshold)));
        if (kRule == Rule::kStump) totals[half] += left[half] & splat(op.left);
      }
      if (kRule == Rule::kNode) add_where(branch(op, high_bits_of(left), reach), op.left, totals);
    }
  }
}

template <Shape kShape, Rule kRule, int kBlocks, int kStride>
HWY_INLINE const Operation* apply_alike(const Operation* op, const Operands& operands,
                                        Group<kBlocks, kStride>& group) {
  do {
    // Keeps the compiler from hoisting loads out of the switch, and spilling them.
    HWY_FENCE;

    HWY_UNROLL(4)
    for (int i = 0; i < kBlocks; ++i) {
      apply<kShape, kRule>(*op, operands, group.corners[i], group.normalisers[i],
                           operands.reach + i * kBlockWindows, group.totals[i]);
    }
  } while (!op++->ends_run);
  return op;
}

/// Adds a run of like operations to the group's totals, and returns the operation after it. Only
/// Haar features are normalised.
template <bool kNormalised, int kBlocks, int kStride>
HWY_INLINE const Operation* apply_run(const Operation* op, const Operands& operands,
                                      Group<kBlocks, kStride>& group) {
#define HAARVEST_CASE(shape, rule)        \
  case kind_of(Shape::shape, Rule::rule): \
    return apply_alike<Shape::shape, Rule::rule>(op, operands, group)
#define HAARVEST_HAAR_CASES(shape) \
  HAARVEST_CASE(shape, kStump);    \
  HAARVEST_CASE(shape, kNode);     \
  HAARVEST_CASE(shape, kBins)
  // Of the rare wide stumps, each runs as a tree of one node.
  if constexpr (kNormalised) {
    switch (op->kind) {
      HAARVEST_HAAR_CASES(kEdge);
      HAARVEST_HAAR_CASES(kTwoRects);
      HAARVEST_HAAR_CASES(kChecker);
      HAARVEST_HAAR_CASES(kTwoParts);
      HAARVEST_CASE(kWide, kBins);
      default: return apply_alike<Shape::kWide, Rule::kNode>(op, operands, group);
    }
  } else {
    switch (op->kind) {
      HAARVEST_CASE(kLbp, kStump);
      HAARVEST_CASE(kLbp, kNode);
      default: return apply_alike<Shape::kWideLbp, Rule::kNode>(op, operands, group);
    }
  }
#undef HAARVEST_HAAR_CASES
#undef HAARVEST_CASE
}

}  // namespace haarvest::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
