#include "channels/sample_batch.h"

#include "base/simd_narrow.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "channels/sample_batch.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/byte_table-inl.h"
#include "channels/trees-inl.h"

HWY_BEFORE_NAMESPACE();
namespace haarvest::channels::HWY_NAMESPACE {
namespace {

using BlockTag = hn::CappedTag<std::int8_t, kBatchSamples>;
constexpr int kBytes = static_cast<int>(hn::MaxLanes(BlockTag()));

void transpose_samples(const std::int8_t* samples, std::size_t count, std::size_t length,
                       std::int8_t* rows, std::size_t pitch) {
#if HWY_TARGET == HWY_SCALAR
  for (std::size_t i = 0; i < count * length; ++i)
    rows[i % length * pitch + i / length] = samples[i];
#else
  for (std::size_t value = 0; value < length; value += kBytes) {
    for (std::size_t first = 0; first < count; first += kBytes)
      haarvest::HWY_NAMESPACE::transpose_bytes(
          BlockTag(),
          [&](std::size_t i)
              HWY_ATTR { return hn::LoadU(BlockTag(), samples + (first + i) * length + value); },
          rows + value * pitch + first, pitch);
  }
#endif
}

/// Writes each sample's leaf, by tree and then sample.
void find_leaves(const Trees& trees, const std::int8_t* rows, std::int8_t* leaves) {
  const BlockTag d;
  for (const auto& tests : trees.tests) {
    for (int first = 0; first < kBatchSamples; first += kBytes, leaves += kBytes) {
      const auto row_of = [&](std::ptrdiff_t value) {
        return rows + value * kBatchSamples + first;
      };
      hn::StoreU(leaves_of(d, tests, row_of), d, leaves);
    }
  }
}

void sum_leaves(const Trees& trees, const std::int8_t* leaves, int count, int* totals) {
#if HWY_TARGET != HWY_SCALAR
  if (trees.outputs == 1) {
    const hn::ScalableTag<std::int32_t> d;
    const hn::Rebind<std::int8_t, decltype(d)> bytes;
    for (int first = 0; first < count; first += hn::MaxLanes(d)) {
      auto sums = hn::Zero(d);
      for (std::ptrdiff_t tree = 0; tree < trees.size(); ++tree)
        sums += hn::PromoteTo(d, haarvest::HWY_NAMESPACE::look_up_bytes(
                                     hn::LoadU(BlockTag(), trees.leaves.data() + tree * kLeaves),
                                     hn::LoadU(bytes, leaves + tree * kBatchSamples + first)));
      hn::StoreU(sums, d, totals + first);
    }
    return;
  }
#endif
  for (int i = 0; i < count; ++i, totals += trees.outputs)
    sum_outputs(trees, leaves + i, kBatchSamples, totals);
}

}  // namespace
}  // namespace haarvest::channels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace haarvest::channels {
namespace {

/// Fewer samples are quicker one by one.
constexpr int kWorthTransposing = 3;

}  // namespace

HWY_EXPORT(transpose_samples);
HWY_EXPORT(find_leaves);
HWY_EXPORT(sum_leaves);

void transpose_samples(const std::int8_t* samples, std::size_t count, std::size_t length,
                       std::int8_t* rows, std::size_t pitch) {
  HWY_DYNAMIC_DISPATCH(transpose_samples)(samples, count, length, rows, pitch);
}

void SampleBatch::assign(int count,
                         const std::function<std::span<const std::int8_t>(int)>& values_of) {
  count_ = count;
  for (int i = 0; i < count; ++i) {
    const std::span<const std::int8_t> values = values_of(i);
    // An odd count of lines spreads the samples over the cache's sets.
    length_ = (values.size() + kCacheLine - 1) / kCacheLine * kCacheLine | kCacheLine;
    samples_.resize(kBatchSamples * length_);
    std::copy(values.begin(), values.end(), &samples_[i * length_]);
  }
  if (count < kWorthTransposing) return;
  rows_.resize(samples_.size());
  transpose_samples(samples_.data(), count, length_, rows_.data(), kBatchSamples);
}

std::span<const int> SampleBatch::outputs_of(const Trees& trees) {
  if (trees.empty()) return {};
  totals_.resize(std::size_t{kBatchSamples} * trees.outputs);
  leaves_.resize(std::max(leaves_.size(), trees.tests.size() * kBatchSamples));
  if (count_ >= kWorthTransposing) {
    HWY_DYNAMIC_DISPATCH(find_leaves)(trees, rows_.data(), leaves_.data());
  } else {
    for (int i = 0; i < count_; ++i) {
      const std::int8_t* values = &samples_[i * length_];
      std::int8_t* leaf = &leaves_[i];
      for (const auto& tests : trees.tests) {
        *leaf = static_cast<std::int8_t>(leaf_of(tests, values));
        leaf += kBatchSamples;
      }
    }
  }
  HWY_DYNAMIC_DISPATCH(sum_leaves)(trees, leaves_.data(), count_, totals_.data());
  return std::span(totals_).first(std::size_t{1} * count_ * trees.outputs);
}

}  // namespace haarvest::channels
#endif
