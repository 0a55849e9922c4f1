#include "propose/channels/scan_kernel.h"

#include "base/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "propose/channels/scan_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/byte_table-inl.h"

HWY_BEFORE_NAMESPACE();
namespace haarvest::channels::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_SCALAR

std::uint64_t scan_windows(const ChannelCascade& proposer, WindowValues first, int count,
                           std::vector<WindowHit>& hits) {
  return scan_windows_plainly(proposer, first, count, hits);
}

#else

namespace hn = hwy::HWY_NAMESPACE;
using haarvest::HWY_NAMESPACE::look_up_bytes;

using ByteTag = hn::ScalableTag<std::int8_t>;
using TotalTag = hn::Repartition<std::int16_t, ByteTag>;
using Bytes = hn::Vec<ByteTag>;
using Totals = hn::Vec<TotalTag>;
constexpr int kWindows = static_cast<int>(hn::MaxLanes(ByteTag()));

/// A tree laid out for one size of planes.
struct alignas(16) CompiledTree {
  std::int8_t leaves[kLeaves];
  std::int32_t offsets[2 * kTreeDepth];
  std::uint32_t thresholds[kTreeDepth];  ///< Four times each, since words broadcast for free.
};

void compile(const Trees& trees, const std::int32_t* offsets, int index, CompiledTree& tree) {
  std::copy_n(trees.leaves_of(index), kLeaves, tree.leaves);
  for (std::size_t i = 0; i < kTreeDepth; ++i) {
    const ValueTest& test = trees.tests[index][i];
    tree.offsets[2 * i] = offsets[test.first];
    tree.offsets[2 * i + 1] = offsets[test.second];
    tree.thresholds[i] = static_cast<std::uint8_t>(test.threshold) * 0x01010101U;
  }
}

HWY_INLINE Bytes outputs_of(const CompiledTree& tree, const std::int8_t* at) {
  const ByteTag d;
  const hn::Repartition<std::uint32_t, ByteTag> words;
  Bytes leaf = hn::Zero(d);
  HWY_UNROLL(4)
  for (std::size_t i = 0; i < kTreeDepth; ++i) {
    const Bytes feature = hn::SaturatedSub(hn::LoadU(d, at + tree.offsets[2 * i]),
                                           hn::LoadU(d, at + tree.offsets[2 * i + 1]));
    const Bytes threshold = hn::BitCast(d, hn::Set(words, tree.thresholds[i]));
    leaf |= hn::IfThenElseZero(feature > threshold, hn::Set(d, static_cast<std::int8_t>(1U << i)));
  }
  return look_up_bytes(hn::LoadDup128(d, tree.leaves), leaf);
}

/// The totals of the even and the odd windows of a vector.
struct Block {
  HWY_INLINE Block() : even(hn::Zero(TotalTag())), odd(even) {}

  /// Two leaves fit a byte.
  HWY_INLINE void add_two(const CompiledTree* trees, const std::int8_t* at) {
    const Totals pairs =
        hn::BitCast(TotalTag(), outputs_of(trees[0], at) + outputs_of(trees[1], at));
    even += hn::ShiftRight<8>(hn::ShiftLeft<8>(pairs));
    odd += hn::ShiftRight<8>(pairs);
  }

  Totals even;
  Totals odd;
};

std::uint64_t scan_windows(const ChannelCascade& proposer, WindowValues first, int count,
                           std::vector<WindowHit>& hits) {
  static_assert(kTreesPerCheckpoint == 4);
  const TotalTag d;
  thread_local std::vector<CompiledTree> trees;
  trees.resize(proposer.sequence.size());
  int compiled = 0;  // Small planes seldom get far along the sequence.
  std::uint64_t trees_run = 0;
  for (int position = 0; position < count; position += kWindows) {
    const std::int8_t* at = first.first_cell + position;
    Block totals;
    Block rejected;  // Negative once a checkpoint has rejected the window.
    int done = 0;
    bool any_alive = true;
    for (const std::int16_t threshold : proposer.thresholds) {
      for (; HWY_UNLIKELY(compiled < done + kTreesPerCheckpoint); ++compiled) {
        compile(proposer.sequence, first.offsets, compiled, trees[compiled]);
      }
      totals.add_two(&trees[done], at);
      totals.add_two(&trees[done + 2], at);
      done += kTreesPerCheckpoint;
      rejected.even |= hn::SaturatedSub(totals.even, hn::Set(d, threshold));
      rejected.odd |= hn::SaturatedSub(totals.odd, hn::Set(d, threshold));
      any_alive = !hn::AllTrue(d, (rejected.even & rejected.odd) < hn::Zero(d));
      if (!any_alive) break;
    }
    trees_run += static_cast<std::uint64_t>(done) * std::min(kWindows, count - position);
    if (!any_alive) continue;
    std::int16_t lanes[4][kWindows / 2];
    hn::StoreU(totals.even, d, lanes[0]);
    hn::StoreU(totals.odd, d, lanes[1]);
    hn::StoreU(rejected.even, d, lanes[2]);
    hn::StoreU(rejected.odd, d, lanes[3]);
    for (int i = 0; i < std::min(kWindows, count - position); ++i) {
      if (lanes[2 + i % 2][i / 2] >= 0) hits.push_back({position + i, lanes[i % 2][i / 2]});
    }
  }
  return trees_run;
}

#endif

}  // namespace
}  // namespace haarvest::channels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace haarvest::channels {

HWY_EXPORT(scan_windows);

std::uint64_t scan_windows(const ChannelCascade& proposer, WindowValues first, int count,
                           std::vector<WindowHit>& hits) {
  return HWY_DYNAMIC_DISPATCH(scan_windows)(proposer, first, count, hits);
}

std::uint64_t scan_windows_plainly(const ChannelCascade& proposer, WindowValues first, int count,
                                   std::vector<WindowHit>& hits) {
  std::uint64_t trees_run = 0;
  for (int position = 0; position < count; ++position) {
    const WindowValues values{first.first_cell + position, first.offsets};
    int total = 0;
    int done = 0;
    const bool passes =
        std::all_of(proposer.thresholds.begin(), proposer.thresholds.end(), [&](int threshold) {
          total += total_of(proposer.sequence, values, done, done + kTreesPerCheckpoint);
          done += kTreesPerCheckpoint;
          return total >= threshold;
        });
    trees_run += done;
    if (passes) hits.push_back({position, total});
  }
  return trees_run;
}

}  // namespace haarvest::channels
#endif
