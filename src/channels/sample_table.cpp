#include "channels/sample_table.h"

#if __has_include(<sys/mman.h>)
#include <sys/mman.h>
#endif

#include <algorithm>
#include <array>

#include "base/aligned.h"
#include "base/parallel.h"
#include "base/random.h"
#include "boost/oblivious.h"
#include "channels/feature_pool.h"
#include "channels/sample_batch.h"

namespace haarvest::channels {
namespace {

std::size_t rounded_up(std::size_t count, std::size_t unit) {
  return (count + unit - 1) / unit * unit;
}

}  // namespace

void SampleTable::reset(int value_count, std::size_t samples) {
  value_count_ = value_count;
  size_ = samples;
  // An odd count of lines spreads rows over the sets.
  pitch_ = rounded_up(samples, kCacheLine) | kCacheLine;
  const std::size_t bytes = rounded_up(value_count, kBatchSamples) * pitch_;
  if (bytes <= capacity_) return;
  // Left unwritten, so that all the threads share the work of taking its pages.
  capacity_ = rounded_up(bytes, kLargePage);
  values_.reset();
  values_.reset(static_cast<std::int8_t*>(::operator new(capacity_, std::align_val_t{kLargePage})));
#ifdef MADV_HUGEPAGE
  // A sample's values each lie in another small page.
  madvise(values_.get(), capacity_, MADV_HUGEPAGE);
#endif
}

void SampleTable::fill(std::size_t begin, std::size_t end, const Fill& fill_one) {
  const std::size_t length = rounded_up(value_count_, kBatchSamples);
  parallel_chunks(end - begin, kCacheLine, [&](std::size_t first, std::size_t last) {
    thread_local std::vector<std::int8_t> batch;
    batch.resize(kCacheLine * length);
    const std::size_t count = last - first;
    const Fill own =
        fill_one;  // NOLINT(performance-unnecessary-copy-initialization): it may have state.
    for (std::size_t i = 0; i < count; ++i) {
      own(begin + first + i, std::span(batch).subspan(i * length, value_count_));
    }
    transpose_samples(batch.data(), count, length, values_.get() + begin + first, pitch_);
  });
}

void SampleTable::add_scores(const Trees& trees, int first, double scale,
                             std::span<double> scores) const {
  constexpr std::size_t kChunk = 2048;
  const auto width = static_cast<std::size_t>(trees.outputs);
  parallel_chunks(size_, kChunk, [&](std::size_t begin, std::size_t end) {
    const std::size_t count = end - begin;
    std::vector<int> totals(count * width);
    std::array<std::uint8_t, kChunk> leaves{};
    for (int tree = first; tree < trees.size(); ++tree) {
      leaves.fill(0);
      for (int level = kTreeDepth - 1; level >= 0; --level) {
        const ValueTest test = trees.tests[tree][level];
        const std::int8_t* a = row(test.first) + begin;
        const std::int8_t* b = row(test.second) + begin;
        for (std::size_t i = 0; i < count; ++i) {
          leaves[i] = 2 * leaves[i] + (a[i] - b[i] > test.threshold ? 1 : 0);
        }
      }
      const std::int8_t* outputs = trees.leaves_of(tree);
      for (std::size_t k = 0; k < width; ++k) {
        for (std::size_t i = 0; i < count; ++i)
          totals[k * count + i] += outputs[leaves[i] * width + k];
      }
    }
    for (std::size_t k = 0; k < width; ++k) {
      for (std::size_t i = 0; i < count; ++i)
        scores[(begin + i) * width + k] += scale * totals[k * count + i];
    }
  });
}

WorkingSetSource::WorkingSetSource(const SampleTable& table, std::vector<std::uint32_t> samples,
                                   std::vector<FeatureId> features, std::size_t per_round,
                                   std::uint64_t seed)
    : table_(table),
      samples_(std::move(samples)),
      features_(std::move(features)),
      per_round_(per_round) {
  std::sort(features_.begin(), features_.end());
  features_.erase(std::unique(features_.begin(), features_.end()), features_.end());
  codes_.resize(features_.size() * samples_.size());
  cuts_.resize(features_.size());
  parallel_chunks(features_.size(), 32, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) sort_into_levels(i, seed);
  });
}

void WorkingSetSource::sort_into_levels(std::size_t index, std::uint64_t seed) {
  constexpr std::size_t kMostCounted = 256;
  const std::int8_t* first = table_.row(first_value(features_[index]));
  const std::int8_t* second = table_.row(second_value(features_[index]));
  // Differences run from -255 to 255, but only those within a byte may start a level.
  constexpr int kZero = 255;
  std::array<std::uint16_t, 256> counts{};
  std::size_t counted = 0;
  for (std::size_t i = 0; i < samples_.size(); i += samples_.size() / kMostCounted + 1, ++counted) {
    ++counts[difference(first[samples_[i]], second[samples_[i]]) + 128];
  }
  // Levels of about equal count, shifted at random so that each batch tries other thresholds.
  std::array<std::uint8_t, 2 * kZero + 1> level_of{};
  std::vector<float>& cuts = cuts_[index];
  const double share = static_cast<double>(counted) / (kObliviousLevels - 1);
  double next = share * Random(seed).fork(index).unit();
  std::size_t below = 0;
  for (int value = -128; value <= 127; ++value) {
    if (static_cast<double>(below) > next && below < counted &&
        std::ssize(cuts) + 1 < kObliviousLevels) {
      cuts.push_back(static_cast<float>(value));
      while (next < static_cast<double>(below)) next += share;
    }
    level_of[kZero + value] = static_cast<std::uint8_t>(cuts.size());
    below += counts[value + 128];
  }
  std::fill(level_of.begin() + kZero + 128, level_of.end(), level_of[kZero + 127]);
  std::uint8_t* codes = &codes_[index * samples_.size()];
  for (const std::uint32_t sample : samples_)
    *codes++ = level_of[kZero + first[sample] - second[sample]];
}

float WorkingSetSource::value(FeatureId feature, std::size_t sample) const {
  return difference(table_.row(first_value(feature))[samples_[sample]],
                    table_.row(second_value(feature))[samples_[sample]]);
}

void WorkingSetSource::compute(FeatureId feature, std::span<float> values) const {
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = value(feature, i);
}

std::vector<FeatureId> WorkingSetSource::candidates(const Round& round) const {
  std::vector<FeatureId> features = features_;
  Random(round.seed).keep(features, per_round_);
  return features;
}

QuantizedFeature WorkingSetSource::quantize(FeatureId feature,
                                            QuantizationBuffer& /*buffer*/) const {
  const auto index = static_cast<std::size_t>(
      std::lower_bound(features_.begin(), features_.end(), feature) - features_.begin());
  return {std::span(codes_).subspan(index * samples_.size(), samples_.size()),
          static_cast<int>(cuts_[index].size()) + 1, cuts_[index]};
}

}  // namespace haarvest::channels
