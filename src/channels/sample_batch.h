#pragma once

#include <functional>
#include <span>

#include "base/aligned.h"
#include "channels/trees.h"

namespace haarvest::channels {

/// A vector has one value of so many samples.
inline constexpr int kBatchSamples = 16;

/// Writes a row for each of the samples' values, `pitch` apart. `length` is a multiple of
/// kBatchSamples, and `count` is taken up to one.
void transpose_samples(const std::int8_t* samples, std::size_t count, std::size_t length,
                       std::int8_t* rows, std::size_t pitch);

/// A few samples, on which trees run side by side. It belongs to one thread.
class SampleBatch {
 public:
  /// There are from 1 to kBatchSamples, which are equally long.
  void assign(int count, const std::function<std::span<const std::int8_t>(int)>& values_of);
  /// The trees' totals, by sample and then output, or none if there are no trees. They hold until
  /// the next call.
  std::span<const int> outputs_of(const Trees& trees);

 private:
  int count_ = 0;
  std::size_t length_ = 0;
  AlignedVector<std::int8_t> samples_;
  AlignedVector<std::int8_t> rows_;
  std::vector<std::int8_t> leaves_;
  std::vector<int> totals_;
};

}  // namespace haarvest::channels
