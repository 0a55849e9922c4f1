#include "channels/sample_batch.h"

#include "base/simd_narrow.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "channels/sample_batch.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace haarvest::channels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using ByteTag = hn::CappedTag<std::int8_t, kBatchSamples>;
constexpr int kBytes = static_cast<int>(hn::MaxLanes(ByteTag()));

#if HWY_TARGET != HWY_SCALAR
HWY_INLINE void transpose_block(const std::int8_t* in, std::size_t in_pitch, std::int8_t* out,
                                std::size_t out_pitch) {
  const ByteTag d;
  hn::Vec<ByteTag> block[kBytes];
  for (int i = 0; i < kBytes; ++i) block[i] = hn::LoadU(d, in + i * in_pitch);
  // Four perfect shuffles swap the four bits of a row's number with those of a column's.
  HWY_UNROLL(4)
  for (int round = 0; round < 4; ++round) {
    hn::Vec<ByteTag> next[kBytes];
    for (int i = 0; i < kBytes; i += 2) {
      next[i] = hn::InterleaveLower(d, block[i / 2], block[(i + kBytes) / 2]);
      next[i + 1] = hn::InterleaveUpper(d, block[i / 2], block[(i + kBytes) / 2]);
    }
    for (int i = 0; i < kBytes; ++i) block[i] = next[i];
  }
  for (int i = 0; i < kBytes; ++i) hn::StoreU(block[i], d, out + i * out_pitch);
}
#endif

void transpose_samples(const std::int8_t* samples, std::size_t count, std::size_t length,
                       std::int8_t* rows, std::size_t pitch) {
#if HWY_TARGET == HWY_SCALAR
  for (std::size_t i = 0; i < count * length; ++i)
    rows[i % length * pitch + i / length] = samples[i];
#else
  for (std::size_t value = 0; value < length; value += kBytes) {
    for (std::size_t first = 0; first < count; first += kBytes)
      transpose_block(samples + first * length + value, length, rows + value * pitch + first,
                      pitch);
  }
#endif
}

/// Writes each sample's leaf, by tree and then sample.
void find_leaves(const Trees& trees, const std::int8_t* rows, std::int8_t* leaves) {
  const ByteTag d;
  for (const auto& tests : trees.tests) {
    for (int first = 0; first < kBatchSamples; first += kBytes, leaves += kBytes) {
      const auto row = [&](std::ptrdiff_t value)
                           HWY_ATTR { return hn::LoadU(d, rows + value * kBatchSamples + first); };
      auto leaf = hn::Zero(d);
      HWY_UNROLL(4)
      for (int i = kTreeDepth - 1; i >= 0; --i) {
        const auto feature = hn::SaturatedSub(row(tests[i].first), row(tests[i].second));
        leaf = leaf + leaf - hn::VecFromMask(d, feature > hn::Set(d, tests[i].threshold));
      }
      hn::StoreU(leaf, d, leaves);
    }
  }
}

}  // namespace
}  // namespace haarvest::channels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace haarvest::channels {
namespace {

/// Fewer samples are quicker one by one.
constexpr int kWorthTransposing = 3;

/// `leaves` has one sample's for each tree, kBatchSamples apart.
template <std::size_t kExtent>
void add_leaves(const Trees& trees, const std::int8_t* leaves, std::span<int, kExtent> totals) {
  const std::int8_t* __restrict outputs = trees.leaves.data();
  int* __restrict sums = totals.data();
  const std::size_t width = totals.size();
  for (int i = trees.size(); i > 0; --i, leaves += kBatchSamples, outputs += kLeaves * width) {
    const std::int8_t* own = outputs + *leaves * width;
    for (std::size_t k = 0; k < width; ++k) sums[k] += own[k];
  }
}

template <std::size_t kWidth>
void add_few_leaves(const Trees& trees, const std::int8_t* leaves, int* totals) {
  std::array<int, kWidth> sums{};
  add_leaves(trees, leaves, std::span(sums));
  std::copy(sums.begin(), sums.end(), totals);
}

}  // namespace

HWY_EXPORT(transpose_samples);
HWY_EXPORT(find_leaves);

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
  const std::size_t width = trees.empty() ? 0 : trees.outputs;
  totals_.assign(count_ * width, 0);
  leaves_.resize(std::max(leaves_.size(), (trees.tests.size() + 1) * kBatchSamples));
  if (count_ >= kWorthTransposing)
    HWY_DYNAMIC_DISPATCH(find_leaves)(trees, rows_.data(), leaves_.data());
  for (int i = 0; i < count_; ++i) {
    std::int8_t* leaves = &leaves_[i];
    if (count_ < kWorthTransposing) {
      const std::int8_t* values = &samples_[i * length_];
      for (std::ptrdiff_t tree = 0; tree < trees.size(); ++tree)
        leaves[tree * kBatchSamples] = static_cast<std::int8_t>(leaf_of(trees.tests[tree], values));
    }
    int* totals = totals_.data() + i * width;
    if (width == 1) {
      add_few_leaves<1>(trees, leaves, totals);
    } else if (width == 4) {
      add_few_leaves<4>(trees, leaves, totals);
    } else {
      add_leaves(trees, leaves, std::span(totals, width));
    }
  }
  return totals_;
}

}  // namespace haarvest::channels
#endif
