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
  std::span<const IntegerLayer> layers() const { return layers_; }

  /// Makes the first of its outputs, as many as there is room for, and runs no further.
  void run(std::span<const Map> inputs, std::span<Map> outputs) const;

  bool operator==(const Network& other) const {
    return architecture_ == other.architecture_ && saved_ == other.saved_;
  }

 private:
  /// A chain of layers, and the buffer that takes its map. Few are needed, so they stay in the
  /// cache.
  struct Step {
    std::size_t first_layer = 0;
    std::size_t end_layer = 0;
    std::size_t buffer = 0;
  };

  static std::vector<Step> plan_steps(const Architecture& architecture);

  Architecture architecture_;
  std::string saved_;
  std::vector<IntegerLayer> layers_;
  std::vector<Step> steps_;
};

}  // namespace haarvest::deep
