#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <new>
#include <span>
#include <vector>

#include "channels/trees.h"
#include "haarvest/boost.h"

namespace haarvest::channels {

/// The values of many samples, a row for each value, so that a feature is the difference of two
/// rows.
class SampleTable {
 public:
  /// Writes one sample's values. Each run of samples, on any thread, calls a fresh copy of it.
  using Fill = std::function<void(std::size_t sample, std::span<std::int8_t> values)>;

  /// Makes room for so many samples, whose values are then to be filled in.
  void reset(int value_count, std::size_t samples);
  /// `begin` is a multiple of kCacheLine, and so is `end` unless it is the last.
  void fill(std::size_t begin, std::size_t end, const Fill& fill_one);

  std::size_t size() const { return size_; }
  const std::int8_t* row(int value) const { return values_.get() + value * pitch_; }
  /// Adds the outputs of the trees from `first` on, times `scale`, to each sample's scores.
  void add_scores(const Trees& trees, int first, double scale, std::span<double> scores) const;

 private:
  static constexpr std::size_t kLargePage = 2 << 20;
  struct Release {
    void operator()(void* values) const { ::operator delete(values, std::align_val_t{kLargePage}); }
  };

  int value_count_ = 0;
  std::size_t size_ = 0;
  std::size_t pitch_ = 0;
  std::size_t capacity_ = 0;
  std::unique_ptr<std::int8_t, Release> values_;
};

/// Some features on some of a table's samples, sorted into levels once for a batch of trees.
class WorkingSetSource final : public FeatureSource {
 public:
  /// Each round is offered `per_round` of the features, at random. It borrows the table.
  WorkingSetSource(const SampleTable& table, std::vector<std::uint32_t> samples,
                   std::vector<FeatureId> features, std::size_t per_round, std::uint64_t seed);

  std::size_t sample_count() const override { return samples_.size(); }
  std::size_t feature_count() const override { return features_.size(); }
  float value(FeatureId feature, std::size_t sample) const override;
  void compute(FeatureId feature, std::span<float> values) const override;
  std::vector<FeatureId> all_features() const override { return features_; }
  std::vector<FeatureId> candidates(const Round& round) const override;
  QuantizedFeature quantize(FeatureId feature, QuantizationBuffer& buffer) const override;

 private:
  void sort_into_levels(std::size_t index, std::uint64_t seed);

  const SampleTable& table_;
  std::vector<std::uint32_t> samples_;
  std::vector<FeatureId> features_;  ///< Ascending.
  std::size_t per_round_;
  std::vector<std::uint8_t> codes_;
  std::vector<std::vector<float>> cuts_;
};

}  // namespace haarvest::channels
