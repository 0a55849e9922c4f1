// One operation of a program on a few blocks of windows. Compiled once for each Highway target.

#if defined(HAARVEST_DETECT_OPERATION_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef HAARVEST_DETECT_OPERATION_INL_H
#undef HAARVEST_DETECT_OPERATION_INL_H
#else
#define HAARVEST_DETECT_OPERATION_INL_H
#endif

#include <bit>

#include "detect/program.h"
#include "feature/lbp-inl.h"

HWY_BEFORE_NAMESPACE();
namespace haarvest::HWY_NAMESPACE {

constexpr int kGroupBlocks = 4;

/// The blocks that share each operation's constants, and their running totals.
template <int kBlocks>
struct Group {
  const std::uint32_t* integrals[kBlocks];
  Floats normalisers[kBlocks];
  Ints totals[kBlocks];
};

HWY_INLINE Words rect_sum(const std::uint32_t* at, const std::int32_t* corners) {
  return (load(at + corners[0]) - load(at + corners[1])) -
         (load(at + corners[2]) - load(at + corners[3]));
}

/// The feature's value before normalisation, rounded exactly as in WindowSums::haar.
template <Shape kShape>
HWY_INLINE Floats haar_value(const Operation& op, const std::uint32_t* at) {
  const std::int32_t* c = op.corners.data();
  if constexpr (kShape == Shape::kEdge) {
    const Words middle = load(at + c[4]) - load(at + c[5]);
    return to_floats((load(at + c[0]) + load(at + c[1]) + middle) -
                     (load(at + c[2]) + load(at + c[3]) - middle));
  } else if constexpr (kShape == Shape::kRealWeights) {
    const auto term = [&](std::size_t i) HWY_ATTR {
      return splat(std::bit_cast<float>(op.weights[i])) * to_floats(rect_sum(at, c + 4 * i));
    };
    return term(0) + term(1) + term(2);
  } else {
    Words sum = rect_sum(at, c + 4) * as_words(splat(op.weights[1])) - rect_sum(at, c);
    if (kShape == Shape::kThreeRects) sum += rect_sum(at, c + 8) * as_words(splat(op.weights[2]));
    return to_floats(sum);
  }
}

/// table[index], for a table padded to a multiple of eight entries.
HWY_INLINE Ints look_up(const std::int32_t* table, int size, Ints index) {
  const IntTag d;
#if HWY_TARGET == HWY_AVX2
  if (size <= 16) {
    const auto lanes = hn::IndicesFromVec(d, index & splat(7));
    const Ints low = hn::TableLookupLanes(hn::LoadU(d, table), lanes);
    if (size <= 8) return low;
    const Ints high = hn::TableLookupLanes(hn::LoadU(d, table + 8), lanes);
    return hn::IfThenElse(index > splat(7), high, low);
  }
#endif
  (void)size;
  return hn::GatherIndex(d, table, index);
}

/// All ones in the lanes that go left.
template <Shape kShape>
HWY_INLINE Ints goes_left(const Operation& op, const std::int32_t* tables, const std::uint32_t* at,
                          Floats normalisers) {
  if constexpr (kShape == Shape::kLbp) {
    const Ints complement = lbp_complement(
        [&](int x, int y) HWY_ATTR { return load(at + op.corners[x] + op.corners[4 + y]); });
    const Ints word = look_up(tables + op.table, 8, hn::ShiftRight<5>(complement));
    return hn::ShiftRight<31>(as_ints(as_words(word) << as_words(complement & splat(31))));
  } else {
    const Floats value = haar_value<kShape>(op, at) * normalisers;
    return hn::BitCast(IntTag(), hn::VecFromMask(FloatTag(), value < splat(op.threshold)));
  }
}

template <Shape kShape, int kBlocks>
HWY_INLINE void apply_shaped(const Operation& op, const std::int32_t* tables,
                             std::int32_t* HWY_RESTRICT reach, Group<kBlocks>& group) {
  const IntTag d;
  if (op.rule == Rule::kStump) {
    HWY_UNROLL(4)
    for (int i = 0; i < kBlocks; ++i) {
      const Ints left = goes_left<kShape>(op, tables, group.integrals[i], group.normalisers[i]);
      group.totals[i] += left & splat(op.left);
    }
  } else if (op.rule == Rule::kNode) {
    const auto slot = [&](int number, int block) {
      return reach + static_cast<std::ptrdiff_t>(number * kGroupBlocks + block) * kLanes;
    };
    HWY_UNROLL(4)
    for (int i = 0; i < kBlocks; ++i) {
      const Ints here = hn::LoadU(d, slot(op.slot, i));
      const Ints left =
          here & goes_left<kShape>(op, tables, group.integrals[i], group.normalisers[i]);
      const Ints right = here ^ left;
      group.totals[i] += (left & splat(op.left)) | (right & splat(op.right));
      hn::StoreU(left, d, slot(op.left_slot, i));
      hn::StoreU(right, d, slot(op.right_slot, i));
    }
  } else if constexpr (kShape != Shape::kLbp) {
    const Floats last = splat(static_cast<float>(op.table_size - 1));
    HWY_UNROLL(4)
    for (int i = 0; i < kBlocks; ++i) {
      const Floats value = haar_value<kShape>(op, group.integrals[i]) * group.normalisers[i];
      const Floats bin = (value - splat(op.threshold)) * splat(op.per_unit);
      const Ints index = truncate_within(bin, last);
      group.totals[i] += look_up(tables + op.table, op.table_size, index);
    }
  }
}

/// Adds the operation's output to the group's totals. `reach` holds the masks of tree nodes.
template <int kBlocks>
HWY_INLINE void apply(const Operation& op, const std::int32_t* tables, std::int32_t* reach,
                      Group<kBlocks>& group) {
  if (op.shape == Shape::kEdge) {
    apply_shaped<Shape::kEdge>(op, tables, reach, group);
  } else if (op.shape == Shape::kTwoRects) {
    apply_shaped<Shape::kTwoRects>(op, tables, reach, group);
  } else if (op.shape == Shape::kThreeRects) {
    apply_shaped<Shape::kThreeRects>(op, tables, reach, group);
  } else if (op.shape == Shape::kLbp) {
    apply_shaped<Shape::kLbp>(op, tables, reach, group);
  } else {
    apply_shaped<Shape::kRealWeights>(op, tables, reach, group);
  }
}

}  // namespace haarvest::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
