#pragma once

#include <span>
#include <string>

#include "deep/kernels.h"

namespace haarvest::deep {

/// Rounds the weights to 8 or 16 bits, and gives them as a model file holds them.
/// `parameters` has each layer's in turn.
std::string quantize(const Architecture& architecture, std::span<const float> parameters);

/// Layers with integer weights, which give the same maps on every processor. Immutable.
class Network {
 public:
  /// `saved` is what `quantize` gives. Throws Error unless it suits the layers.
  Network(Architecture architecture, std::string saved);

  const Architecture& architecture() const { return architecture_; }
  const std::string& saved() const { return saved_; }
  const Weights& weights(std::size_t layer) const { return weights_[layer]; }

  /// Makes the first of its outputs, as many as there is room for, and runs no further.
  void run(std::span<const Map> inputs, std::span<Map> outputs) const;

  bool operator==(const Network& other) const {
    return architecture_ == other.architecture_ && saved_ == other.saved_;
  }

 private:
  Architecture architecture_;
  std::string saved_;
  std::vector<Weights> weights_;
  /// For each layer, the buffer that takes its map. Few are needed, so they stay in the cache.
  std::vector<std::size_t> buffers_;
};

}  // namespace haarvest::deep
