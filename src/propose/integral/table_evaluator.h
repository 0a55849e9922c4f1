#pragma once

#include <array>
#include <vector>

#include "propose/integral/window_source.h"

namespace haarvest {

/// Gives ReferenceEvaluator's outputs for a group of windows at once, in vector code. It borrows
/// the cascade, and belongs to one thread.
class TableEvaluator {
 public:
  /// The most windows. Their table stays in the second-level cache.
  static constexpr std::size_t kGroup = 96;

  explicit TableEvaluator(const IntegralCascade& cascade);

  void set_windows(std::span<const GrayView> windows) { table_.assign(windows, tilted_); }
  std::size_t size() const { return table_.size(); }
  bool flat(std::size_t window) const;
  /// One for each window.
  void write_outputs(const WeakClassifier& weak, float* outputs);

 private:
  using Values = std::array<float, kGroup>;

  void compute(int feature, Values& values) const;

  const IntegralCascade& cascade_;
  const IntegralTraits& traits_;
  TableReader read_;
  bool tilted_;
  float largest_normaliser_;
  WindowTable table_;
  std::vector<Values> values_;  ///< For each node of a tree.
};

}  // namespace haarvest
