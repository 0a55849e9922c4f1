#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/aligned.h"
#include "haarvest/image.h"

namespace haarvest::deep {

/// Values by row, column and channel. Training stacks the maps of several samples.
template <typename Value>
struct Maps {
  Size size;
  int channels = 0;
  int count = 1;
  AlignedVector<Value> values;  ///< It may hold more than is in use.

  std::size_t cells() const { return static_cast<std::size_t>(count * size.area()); }
  std::size_t length() const { return cells() * channels; }
  Value* cell(std::size_t index) { return values.data() + index * channels; }
  const Value* cell(std::size_t index) const { return values.data() + index * channels; }
  /// What the values are then is arbitrary.
  void reset(Size new_size, int new_channels, int new_count = 1) {
    size = new_size;
    channels = new_channels;
    count = new_count;
    if (values.size() < length()) values.resize(length());
  }
};

/// What 1.0 is in a Map.
inline constexpr int kMapUnit = 256;
using Map = Maps<std::int16_t>;

/// Every layer's channels are a multiple of this.
inline constexpr int kChannelBlock = 8;
constexpr int in_whole_blocks(int channels) {
  return (channels + kChannelBlock - 1) / kChannelBlock * kChannelBlock;
}

enum class Activation : std::uint8_t { kNone, kRelu, kHardSwish, kHardSigmoid };

struct Layer {
  enum class Kind : std::uint8_t {
    kPointwise,  ///< Mixes each cell's channels, or all of a map's values if it has so many inputs.
    kDepthwise,  ///< Filters each channel by itself, with zeros round the map.
    kSum,        ///< Adds `other`, which is enlarged if it is coarser.
    kMean,       ///< Of each channel.
    kProduct,    ///< Scales by the shares in the one cell of `other`.
    kGate,       ///< Scales each value by the share that a filter of one cell makes of it.
  };

  Kind kind = Kind::kPointwise;
  int input = 0;  ///< The number of a map, like the next.
  int other = 0;
  int channels = 0;
  int fan_in = 0;  ///< The weights of each channel.
  int side = 1;    ///< Of a filter.
  int stride = 1;
  Activation activation = Activation::kNone;

  Size size_from(Size size, int input_channels) const {
    if (kind == Kind::kMean || (kind == Kind::kPointwise && fan_in > input_channels)) return {1, 1};
    return {(size.width + stride - 1) / stride, (size.height + stride - 1) / stride};
  }
  /// In floating point, a layer has its weights by input and then channel, and then its biases.
  std::size_t parameter_count() const {
    return fan_in > 0 ? std::size_t{1} * (fan_in + 1) * channels : 0;
  }
  bool operator==(const Layer&) const = default;
};

/// The layers of a backbone or a head. Maps are numbered with the inputs first, and then one for
/// each layer. The functions that add a layer return the number of its map.
struct Architecture {
  std::vector<int> inputs;  ///< Their channels.
  std::vector<Layer> layers;
  std::vector<int> outputs;  ///< Numbers of maps.

  int map_count() const { return static_cast<int>(inputs.size() + layers.size()); }
  int channels_of(int map) const {
    return map < std::ssize(inputs) ? inputs[map] : layers[map - inputs.size()].channels;
  }
  /// With more than one of `cells`, it reads the whole of a map of so many.
  int pointwise(int input, int channels, Activation activation = {}, int cells = 1) {
    return add({Layer::Kind::kPointwise, input, input, channels, cells * channels_of(input), 1, 1,
                activation});
  }
  int depthwise(int input, int side, int stride = 1, Activation activation = {}) {
    return add({Layer::Kind::kDepthwise, input, input, channels_of(input), side * side, side,
                stride, activation});
  }
  int gate(int input) {
    return add(
        {Layer::Kind::kGate, input, input, channels_of(input), 1, 1, 1, Activation::kHardSigmoid});
  }
  int sum(int input, int other) {
    return add({Layer::Kind::kSum, input, other, channels_of(input)});
  }
  /// Adds to a map what a separable convolution makes of it.
  int residual(int input, int side) {
    return sum(input, pointwise(depthwise(input, side), channels_of(input), Activation::kRelu));
  }
  int add(const Layer& layer) {
    layers.push_back(layer);
    return map_count() - 1;
  }
  bool operator==(const Architecture&) const = default;
};

}  // namespace haarvest::deep
