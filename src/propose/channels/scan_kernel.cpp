#include "propose/channels/scan_kernel.h"

#include <bit>

#include "base/aligned.h"
#include "base/simd.h"
#include "channels/planes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "propose/channels/scan_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/byte_table-inl.h"
#include "channels/trees-inl.h"

HWY_BEFORE_NAMESPACE();
namespace haarvest::channels::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_SCALAR

std::uint64_t scan_windows(const ChannelCascade& proposer, WindowValues first, int count,
                           std::vector<WindowHit>& hits) {
  return scan_windows_plainly(proposer, first, count, hits);
}

#else

using haarvest::HWY_NAMESPACE::kByteBlock;
using haarvest::HWY_NAMESPACE::load_tables;
using haarvest::HWY_NAMESPACE::look_up_bytes;
using haarvest::HWY_NAMESPACE::transpose_bytes;

using LevelTag = hn::ScalableTag<std::int8_t>;
template <typename Tag>
constexpr int kWindows = static_cast<int>(hn::MaxLanes(Tag()));

/// A vector of windows on its way along a sequence. `row_of(n)` points to their values number n.
template <typename Tag, typename RowOf>
class Block {
 public:
  HWY_INLINE Block(Tag, const ChannelCascade& proposer, RowOf row_of)
      : proposer_(proposer), row_of_(row_of) {
    for (const int parity : {0, 1}) totals_[parity] = rejected_[parity] = hn::Zero(TotalTag());
  }

  /// Runs trees until at most one window is left for each `trees_per_window` that have run. Returns
  /// whether more than that passed them all.
  HWY_INLINE bool run(int trees_per_window) {
    static_assert(kTreesPerCheckpoint == 4);
    const TotalTag d;
    const auto* tests = proposer_.sequence.tests.data();
    const std::int8_t* outputs = proposer_.sequence.leaves.data();
    const auto outputs_of = [&](std::ptrdiff_t tree) HWY_ATTR {
      return look_up_bytes(hn::LoadDup128(Tag(), outputs + tree * kLeaves),
                           leaves_of(Tag(), tests[tree], row_of_));
    };
    for (const std::int16_t threshold : proposer_.thresholds) {
      HWY_UNROLL(2)
      for (int i = 0; i < 2; ++i, tests += 2, outputs += 2 * std::ptrdiff_t{kLeaves}) {
        const auto pairs = hn::BitCast(d, outputs_of(0) + outputs_of(1));  // Two leaves fit a byte.
        totals_[0] += hn::ShiftRight<8>(hn::ShiftLeft<8>(pairs));
        totals_[1] += hn::ShiftRight<8>(pairs);
      }
      trees_run += kTreesPerCheckpoint;
      rejected_[0] |= hn::SaturatedSub(totals_[0], hn::Set(d, threshold));
      rejected_[1] |= hn::SaturatedSub(totals_[1], hn::Set(d, threshold));
      if (static_cast<int>(hn::CountTrue(Tag(), alive())) * trees_per_window <= trees_run)
        return false;
    }
    return true;
  }

  /// Calls `take` with each lane under `count` whose window is left.
  template <typename Take>
  HWY_INLINE void for_each_left(int count, const Take& take) const {
    std::uint64_t bits = 0;
    hn::StoreMaskBits(Tag(), hn::And(alive(), hn::FirstN(Tag(), std::min(count, kWindows<Tag>))),
                      reinterpret_cast<std::uint8_t*>(&bits));
    for (; bits != 0; bits &= bits - 1) take(std::countr_zero(bits));
  }

  /// Runs the box head on those.
  template <typename PositionOf>
  HWY_INLINE void add_hits(int count, const PositionOf& position_of,
                           std::vector<WindowHit>& hits) const {
    thread_local AlignedVector<std::int8_t> buffer;
    const Trees& head = proposer_.box_head;
    const std::ptrdiff_t trees = head.size();
    buffer.resize(std::max<std::size_t>(buffer.size(), trees * kWindows<Tag>));
    std::int8_t* leaves = buffer.data();
    for (std::ptrdiff_t tree = 0; tree < trees; ++tree)
      hn::Store(leaves_of(Tag(), head.tests[tree], row_of_), Tag(), leaves + tree * kWindows<Tag>);
    std::int16_t totals[2][kWindows<Tag> / 2];
    for (const int parity : {0, 1}) hn::StoreU(totals_[parity], TotalTag(), totals[parity]);
    for_each_left(count, [&](int lane) HWY_ATTR {
      WindowHit& hit = hits.emplace_back(WindowHit{position_of(lane), totals[lane % 2][lane / 2]});
      if (trees > 0) sum_outputs(head, leaves + lane, kWindows<Tag>, hit.change.data());
    });
  }

  int trees_run = 0;

 private:
  using TotalTag = hn::Repartition<std::int16_t, Tag>;

  HWY_INLINE hn::Mask<Tag> alive() const {
    return hn::OddEven(hn::BitCast(Tag(), rejected_[1]),
                       hn::BitCast(Tag(), hn::ShiftRight<8>(rejected_[0]))) > hn::Set(Tag(), -1);
  }

  const ChannelCascade& proposer_;
  RowOf row_of_;
  hn::Vec<TotalTag> totals_[2];    ///< Of the even windows and of the odd.
  hn::Vec<TotalTag> rejected_[2];  ///< Negative once a checkpoint has rejected the window.
};

/// Gives each value of the windows at `positions` a vector. Spare lanes repeat the last window.
template <typename Tag>
void pack(Tag d, Size window, WindowValues first, std::span<const int> positions,
          std::int8_t* packed) {
  std::int32_t starts[kByteBlock][kWindows<Tag> / 4];  // As `load_tables` takes them.
  for (int lane = 0; lane < kWindows<Tag>; ++lane)
    starts[lane % kByteBlock][lane / kByteBlock * 4] =
        positions[std::min<std::size_t>(lane, positions.size() - 1)];
  hn::Store(hn::Zero(d), d, packed);
  // What runs over a row's end is overwritten by the next row.
  for (int row = 1; row < value_count(window); row += window.width) {
    for (int value = row; value < row + window.width; value += kByteBlock) {
      const std::int8_t* at = first.first_cell + first.offsets[value];
      transpose_bytes(
          d, [&](int i) HWY_ATTR { return load_tables(d, at, starts[i]); },
          packed + std::ptrdiff_t{value} * kWindows<Tag>, kWindows<Tag>);
    }
  }
}

/// Scans at most a vector of windows, which lie anywhere, from the first tree on.
template <typename Tag>
std::uint64_t scan_packed(Tag d, const ChannelCascade& proposer, WindowValues first,
                          std::span<const int> positions, std::vector<WindowHit>& hits) {
  const auto count = static_cast<int>(positions.size());
  if constexpr (kWindows<Tag> > kByteBlock) {
    if (2 * count <= kWindows<Tag>)
      return scan_packed(hn::Half<Tag>(), proposer, first, positions, hits);
  }
  thread_local AlignedVector<std::int8_t> buffer;
  const std::size_t values = value_count(proposer.window()) + kByteBlock;
  buffer.resize(std::max(buffer.size(), values * kWindows<Tag>));
  const std::int8_t* packed = buffer.data();
  pack(d, proposer.window(), first, positions, buffer.data());
  Block block(d, proposer, [=](std::size_t value) { return packed + value * kWindows<Tag>; });
  if (block.run(kMostSequenceTrees + 1))
    block.add_hits(count, [&](int lane) { return positions[lane]; }, hits);
  return std::uint64_t{1} * block.trees_run * count;
}

std::uint64_t scan_windows(const ChannelCascade& proposer, WindowValues first, int count,
                           std::vector<WindowHit>& hits) {
  constexpr int kWhole = kWindows<LevelTag>;
  // Packing a window costs as much as so many trees on a vector. That is worth it once a vector has
  // run for as long as packing its last windows would take.
  constexpr int kPackingCost = 768 / kWhole;
  thread_local std::vector<int> survivors;
  survivors.clear();
  std::uint64_t trees_run = 0;
  hits.clear();
  for (int position = 0; position < count; position += kWhole) {
    Block block(LevelTag(), proposer,
                [at = first.first_cell + position, offsets = first.offsets](std::size_t value) {
                  return at + offsets[value];
                });
    if (block.run(kPackingCost)) {
      block.add_hits(count - position, [&](int lane) { return position + lane; }, hits);
    } else {
      block.for_each_left(count - position,
                          [&](int lane) { survivors.push_back(position + lane); });
    }
    trees_run += std::uint64_t{1} * block.trees_run * std::min(kWhole, count - position);
  }
  const auto in_place = std::ssize(hits);
  for (std::size_t i = 0; i < survivors.size(); i += kWhole) {
    const std::size_t some = std::min<std::size_t>(kWhole, survivors.size() - i);
    trees_run +=
        scan_packed(LevelTag(), proposer, first, std::span(survivors).subspan(i, some), hits);
  }
  std::inplace_merge(
      hits.begin(), hits.begin() + in_place, hits.end(),
      [](const WindowHit& a, const WindowHit& b) { return a.position < b.position; });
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
  hits.clear();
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
    if (passes)
      add_outputs(proposer.box_head, values,
                  std::span(hits.emplace_back(WindowHit{position, total}).change));
  }
  return trees_run;
}

}  // namespace haarvest::channels
#endif
