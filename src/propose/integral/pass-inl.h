// One pass of a program on a few blocks of windows. Compiled once for each Highway target.

#if defined(HAARVEST_FAMILY_INTEGRAL_PASS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef HAARVEST_FAMILY_INTEGRAL_PASS_INL_H
#undef HAARVEST_FAMILY_INTEGRAL_PASS_INL_H
#else
#define HAARVEST_FAMILY_INTEGRAL_PASS_INL_H
#endif

#include <bit>

#include "base/aligned.h"
#include "propose/integral/kernels.h"
#include "propose/integral/operation-inl.h"

HWY_BEFORE_NAMESPACE();
namespace haarvest::HWY_NAMESPACE {

/// The windows that passes run on, by position, and what is kept of each between passes.
class Windows {
 public:
  Windows(const Program& program, const std::uint16_t* first, int positions, KernelRoom& room)
      : integrals(first),
        odd_start((positions / kHalves / kBlockWindows + 2) * kBlockWindows),
        normalisers(aligned_room(room.normalisers, kHalves * static_cast<std::size_t>(odd_start))),
        totals(aligned_room(room.totals, kHalves * static_cast<std::size_t>(odd_start))),
        strengths(aligned_room(room.strengths, kHalves * static_cast<std::size_t>(odd_start))),
        operands{program.tables.data(), program.rects.data(),
                 aligned_room(room.reach, program.slots * kSlotSize)} {
    std::fill_n(operands.reach, kSlotSize, -1);
  }

  /// Even and odd positions are kept apart, so that each half of a block is one load.
  int index_of(int position) const { return position / kHalves + position % kHalves * odd_start; }

  Survivor survivor(int position, int in_tile) const {
    const int at = index_of(position);
    return {in_tile, totals[at], normalisers[at], strengths[at]};
  }

  const std::uint16_t* integrals;
  int odd_start;
  float* normalisers;
  std::int32_t* totals;
  float* strengths;
  Operands operands;

 private:
  static constexpr std::size_t kSlotSize = kGroupBlocks * kBlockWindows;
};

/// Has the referee decide the windows that are in doubt, and counts those that passed. `in_tile`
/// gives a window's position in its tile.
template <typename InTile>
HWY_NOINLINE void settle(const Referee& referee, int checkpoints, std::uint32_t doubtful,
                         const InTile& in_tile, Block& block) {
  for (doubtful &= block.alive; doubtful != 0; doubtful &= doubtful - 1) {
    const int lane = std::countr_zero(doubtful);
    if (!referee.passes(in_tile(block.position + lane), checkpoints)) block.alive &= ~(1U << lane);
  }
  if (referee.survivors != nullptr)
    referee.survivors[checkpoints - 1] += hwy::PopCount(block.alive);
}

/// Runs one pass on kBlocks blocks, and clears the bits of the windows that it rejects. Blocks must
/// start at a multiple of kHalves, and not overlap unless they are in the same place.
template <bool kNormalised, int kBlocks, int kStride, typename InTile>
HWY_INLINE void run_pass(const Operation* operations, const Pass& pass, const Windows& windows,
                         const Referee& referee, const InTile& in_tile, Block* blocks) {
  const IntTag d;
  Group<kBlocks, kStride> group;
  Ints slack[kBlocks][kHalves];  // The least; negative once a checkpoint has surely rejected.
  const auto for_each_half = [&](const auto& visit) HWY_ATTR {
    HWY_UNROLL(8)
    for (int i = 0; i < kBlocks * kHalves; ++i) visit(i / kHalves, i % kHalves);
  };
  std::size_t positions[kBlocks];
  const auto index = [&](int i, int half) {
    return positions[i] / kHalves + static_cast<std::size_t>(half * windows.odd_start);
  };
  for_each_half([&](int i, int half) HWY_ATTR {
    positions[i] = static_cast<std::uint32_t>(blocks[i].position);
    group.corners[i] = {windows.integrals + positions[i]};
    group.normalisers[i][half] =
        kNormalised ? load(windows.normalisers + index(i, half)) : splat(0.0F);
    group.totals[i][half] =
        pass.restarts ? splat(0) : hn::LoadU(d, windows.totals + index(i, half));
    slack[i][half] = splat(INT32_MAX);
  });

  const Operation* op = operations + pass.first_operation;
  const Operation* end = operations + pass.end_operation;
  std::uint64_t* survivors = referee.survivors;
  do {
    op = apply_run<kNormalised>(op, windows.operands, group);
    const Ints reject_below = splat(op[-1].reject_below);
    for_each_half([&](int i, int half) HWY_ATTR {
      slack[i][half] = hn::Min(slack[i][half], group.totals[i][half] - reject_below);
    });
    if (HWY_UNLIKELY(survivors != nullptr) && op != end && op[-1].checkpoint >= 0) {
      HWY_UNROLL(4)
      for (int i = 0; i < kBlocks; ++i)
        survivors[op[-1].checkpoint] +=
            hwy::PopCount(blocks[i].alive & ~sign_bits(high_bits_of(slack[i])));
    }
  } while (op != end);

  if (pass.closes) {
    Floats strengths[kBlocks][kHalves];
    for_each_half([&](int i, int half) HWY_ATTR {
      const Floats margin =
          hn::ConvertTo(FloatTag(), group.totals[i][half]) - splat(pass.margin_zero);
      strengths[i][half] = margin * splat(pass.margin_scale);
      if (!pass.first_to_close) strengths[i][half] += load(windows.strengths + index(i, half));
    });
    for_each_half([&](int i, int half) HWY_ATTR {
      hn::StoreU(strengths[i][half], FloatTag(), windows.strengths + index(i, half));
    });
  } else {
    for_each_half([&](int i, int half) HWY_ATTR {
      hn::StoreU(group.totals[i][half], d, windows.totals + index(i, half));
    });
  }
  Words closest = as_words(slack[0][0]);
  for_each_half([&](int i, int half)
                    HWY_ATTR { closest = hn::Min(closest, as_words(slack[i][half])); });
  const bool sure = hn::AllFalse(WordTag(), closest < as_words(splat(pass.doubt)));
  HWY_UNROLL(4)
  for (int i = 0; i < kBlocks; ++i) blocks[i].alive &= ~sign_bits(high_bits_of(slack[i]));
  if (HWY_LIKELY(sure && survivors == nullptr)) return;
  HWY_UNROLL(4)
  for (int i = 0; i < kBlocks; ++i) {
    for (Ints& half : slack[i]) half -= splat(pass.doubt);
    settle(referee, pass.end_checkpoint, sign_bits(high_bits_of(slack[i])), in_tile, blocks[i]);
  }
}

}  // namespace haarvest::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
