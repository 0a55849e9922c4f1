#pragma once

#include <span>

#include "train/deep/float_kernels.h"

namespace haarvest::deep {

/// A head's weights while it is trained.
struct Parameters {
  std::vector<float> values;      ///< Each layer's in turn.
  std::vector<float> transposed;  ///< The same weights by channel and then input, or turned round.
  std::vector<std::size_t> starts;

  explicit Parameters(const Architecture& architecture);
  /// Must follow each change to a layer's values.
  void transpose(const Layer& layer, std::size_t number);
};

/// Runs a head forwards and backwards on a few samples. It has pointwise and depthwise layers and
/// sums, with no activation but a ReLU after a pointwise layer.
class Backpropagation {
 public:
  explicit Backpropagation(const Architecture& architecture);

  /// The caller fills in the inputs before `forward`, and reads the outputs after it.
  FloatMaps& map(int number) { return maps_[number]; }
  void forward(const Parameters& parameters);
  /// Zero after `forward`. The caller fills in those of the outputs.
  FloatMaps& gradient(int number) { return gradients_[number]; }
  /// Adds the gradient of the parameters to `sums`.
  void backward(const Parameters& parameters, std::span<float> sums);

 private:
  const Architecture& architecture_;
  std::vector<FloatMaps> maps_;
  std::vector<FloatMaps> gradients_;
  std::vector<FloatMaps> padded_inputs_;  ///< Of the depthwise layers.
  FloatMaps padded_;
};

}  // namespace haarvest::deep
