// Runs trees on a vector of samples. Compiled once for each Highway target.

#if defined(HAARVEST_CHANNELS_TREES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef HAARVEST_CHANNELS_TREES_INL_H
#undef HAARVEST_CHANNELS_TREES_INL_H
#else
#define HAARVEST_CHANNELS_TREES_INL_H
#endif

#include <hwy/highway.h>

#include "channels/trees.h"

HWY_BEFORE_NAMESPACE();
namespace haarvest::channels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// `row_of(n)` points to the samples' values number n.
template <typename Tag, typename RowOf>
HWY_INLINE hn::Vec<Tag> leaves_of(Tag d, const std::array<ValueTest, kTreeDepth>& tests,
                                  const RowOf& row_of) {
  auto leaves = hn::Zero(d);
  HWY_UNROLL(4)
  for (std::size_t i = 0; i < kTreeDepth; ++i) {
    const auto feature = hn::SaturatedSub(hn::LoadU(d, row_of(tests[i].first)),
                                          hn::LoadU(d, row_of(tests[i].second)));
    leaves |= hn::IfThenElseZero(feature > hn::Set(d, tests[i].threshold),
                                 hn::Set(d, static_cast<std::int8_t>(1U << i)));
  }
  return leaves;
}

/// Writes one sample's totals, up to `kAtOnce` at a time. Its leaves lie `pitch` apart.
template <int kAtOnce = 4>
HWY_INLINE void sum_outputs(const Trees& trees, const std::int8_t* leaves, std::ptrdiff_t pitch,
                            int* totals) {
  const hn::CappedTag<std::int32_t, kAtOnce> d;
  const hn::Rebind<std::int8_t, decltype(d)> bytes;
  const std::ptrdiff_t lanes = hn::MaxLanes(d);
  const std::ptrdiff_t width = trees.outputs;
  if constexpr (kAtOnce > 1) {
    if (width < lanes) return sum_outputs<kAtOnce / 2>(trees, leaves, pitch, totals);
  }
  for (std::ptrdiff_t done = 0; done < width; done += lanes) {
    const std::ptrdiff_t first = std::min(done, width - lanes);
    const std::int8_t* outputs = trees.leaves.data() + first;
    const auto outputs_of = [&](std::ptrdiff_t tree) HWY_ATTR {
      return hn::PromoteTo(
          d, hn::LoadU(bytes, outputs + (tree * kLeaves + leaves[tree * pitch]) * width));
    };
    auto sums = hn::Zero(d);
    std::ptrdiff_t tree = 0;
    for (; tree + 4 <= trees.size(); tree += 4)
      sums +=
          (outputs_of(tree) + outputs_of(tree + 1)) + (outputs_of(tree + 2) + outputs_of(tree + 3));
    for (; tree < trees.size(); ++tree) sums += outputs_of(tree);
    hn::StoreU(sums, d, totals + first);
  }
}

}  // namespace haarvest::channels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
