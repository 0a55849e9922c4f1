#include <algorithm>
#include <bit>

#include "base/simd.h"
#include "propose/integral/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "propose/integral/packed_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "image/transpose-inl.h"
#include "propose/integral/pass-inl.h"

HWY_BEFORE_NAMESPACE();
namespace haarvest::HWY_NAMESPACE {
namespace {

/// A packed corner is one vector, and its offset counts kPackedUnit.
constexpr int kStride = std::max(kBlockWindows / kPackedUnit, 1);

/// Copies the integral images of a block of windows into a table with a vector for each corner.
HWY_NOINLINE void pack(const Program& program, const std::uint16_t* const* windows,
                       std::uint16_t* table) {
  const int step = program.layout.step;
  for (const IntegralPlane plane : {IntegralPlane::kSums, IntegralPlane::kTilted}) {
    if (plane == IntegralPlane::kTilted && !program.tilted) break;
    for (int y = 0; y <= program.window.height; ++y) {
      // In the table's order, so that what runs over the end of one part is overwritten by the
      // next.
      for (int phase = 0; phase < step; ++phase) {
        const int from = program.layout.offset(phase, y, plane);
        std::uint16_t* to = table + program.packed_layout.offset(phase, y, plane) * kStride;
        for (int i = 0; phase + i * step <= program.window.width; i += kTransposed)
          transpose_shorts(windows, from + i, kPackedUnit * kStride,
                           to + i * kPackedUnit * kStride);
      }
    }
  }
}

/// Runs some passes on up to a block of windows, and moves those that pass to `out`.
template <bool kNormalised>
HWY_NOINLINE Survivor* run_block(const Program& program, std::span<const Pass> passes,
                                 const IntegralTile& tile, const Windows& windows,
                                 std::uint16_t* table, const Referee& referee,
                                 std::span<const Survivor> given, Survivor* out) {
  int positions[kBlockWindows];
  const std::uint16_t* sources[kBlockWindows];
  for (int lane = 0; lane < kBlockWindows; ++lane) {
    const Survivor& survivor = given[std::min<std::size_t>(lane, given.size() - 1)];
    const int at = windows.index_of(lane);
    positions[lane] = survivor.position;
    sources[lane] = tile.sums() + survivor.position;
    windows.totals[at] = survivor.total;
    windows.normalisers[at] = survivor.normaliser;
    windows.strengths[at] = survivor.strength;
  }
  pack(program, sources, table);
  const auto in_tile = [&](int lane) { return positions[lane]; };
  Block block{0, static_cast<std::uint32_t>((std::uint64_t{1} << given.size()) - 1)};
  for (const Pass& pass : passes) {
    run_pass<kNormalised, 1, kStride>(program.operations.data(), pass, windows, referee, in_tile,
                                      &block);
    if (block.alive == 0) break;
  }
  for (; block.alive != 0; block.alive &= block.alive - 1) {
    const int lane = std::countr_zero(block.alive);
    *out++ = windows.survivor(lane, positions[lane]);
  }
  return out;
}

void scan_packed(const Program& program, const IntegralTile& tile, const Referee& referee,
                 KernelRoom& room, std::vector<Survivor>& survivors) {
  auto next = program.passes.begin() + program.first_packed_pass;
  if (next == program.passes.end()) return;
  const IntegralLayout& layout = program.packed_layout;
  const std::size_t units =
      layout.offset(0, layout.rows, IntegralPlane::kTilted) + kTransposed * kPackedUnit;
  std::uint16_t* table = aligned_room(room.packed, units * kStride);
  const Windows windows(program, table, kBlockWindows, room);
  const auto run = program.normalised ? run_block<true> : run_block<false>;
  while (next != program.passes.end() && !survivors.empty()) {
    const auto end = survivors.size() <= kBlockWindows
                         ? program.passes.end()
                         : std::find_if(next + 1, program.passes.end(),
                                        [](const Pass& pass) { return pass.packs_afresh; });
    const std::span<const Pass> passes(&*next, end - next);
    Survivor* out = survivors.data();
    for (std::span<const Survivor> rest = survivors; !rest.empty();) {
      const std::size_t count = std::min<std::size_t>(rest.size(), kBlockWindows);
      out = run(program, passes, tile, windows, table, referee, rest.first(count), out);
      rest = rest.subspan(count);
    }
    survivors.resize(out - survivors.data());
    next = end;
  }
}

}  // namespace
}  // namespace haarvest::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace haarvest {

HWY_EXPORT(scan_packed);

void scan_packed(const Program& program, const IntegralTile& tile, const Referee& referee,
                 KernelRoom& room, std::vector<Survivor>& survivors) {
  HWY_DYNAMIC_DISPATCH(scan_packed)(program, tile, referee, room, survivors);
}

}  // namespace haarvest
#endif
