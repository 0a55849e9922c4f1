#pragma once

#include "base/random.h"
#include "train/deep/backpropagation.h"

namespace haarvest::deep {

/// Muon (Jordan and others, 2024) for the hidden pointwise layers, which learns more than Adam
/// from a few hundred steps, and Adam for the rest. It borrows the architecture.
class Optimizer {
 public:
  Optimizer(const Architecture& architecture, float rate, Random random);

  Parameters& parameters() { return parameters_; }
  const Parameters& parameters() const { return parameters_; }
  /// Takes a step along the sum of some gradients, which it leaves zero. `progress` is the share of
  /// the training that is done.
  void step(std::span<std::vector<float>> gradients, double progress);

 private:
  bool is_output(std::size_t layer) const;
  void step_orthogonally(const Layer& layer, std::size_t start, const float* gradient, float scale);

  const Architecture& architecture_;
  float rate_;
  Parameters parameters_;
  std::vector<float> means_;
  std::vector<float> squares_;
  int steps_ = 0;
};

}  // namespace haarvest::deep
