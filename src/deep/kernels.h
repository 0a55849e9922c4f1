#pragma once

// The integer layers that have weights. A sum of products starts from the bias, wraps round in 32
// bits, is shifted right, and is held within 16 bits.

#include <algorithm>

#include "deep/layers.h"

namespace haarvest::deep {

/// A layer's weights, laid out for the kernels, which multiply two inputs at a time.
struct Weights {
  int shift = 0;  ///< 1.0 is 2 to this power.
  std::vector<std::int16_t> values;
  std::vector<std::int32_t> biases;  ///< With the half that rounds the shift.

  static std::size_t place_of(const Layer& layer, int input, int channel) {
    const std::size_t pairs = (layer.fan_in + 1) / 2;
    const std::size_t pair =
        layer.kind == Layer::Kind::kPointwise
            ? (channel / kChannelBlock * pairs + input / 2) * kChannelBlock +
                  channel % kChannelBlock
            : std::size_t{1} * (input / 2) * layer.channels + bias_place_of(layer, channel);
    return 2 * pair + input % 2;
  }
  /// A depthwise layer has the first four channels of every block, and then the others.
  static std::size_t bias_place_of(const Layer& layer, int channel) {
    if (layer.kind == Layer::Kind::kPointwise) return channel;
    return channel / 4 % 2 * (layer.channels / 2) + channel / kChannelBlock * 4 + channel % 4;
  }
};

/// Any kind of layer. `result` has its size already, and is neither of the others.
void run_layer(const Layer& layer, const Weights& weights, const Map& input, const Map& other,
               Map& result);
/// The same without vectors, which is the definition.
void run_layer_plainly(const Layer& layer, const Weights& weights, const Map& input,
                       const Map& other, Map& result);

/// A hard sigmoid gives shares, in which this stands for 1.0, all but one part.
inline constexpr int kShareUnit = 1 << 15;
/// It rises over 6.0, which is doubled so often and then multiplied by so many 65536ths.
inline constexpr int kRampDoublings = 5;
inline constexpr int kRampSlope = 43690;

/// Copies `maps` into `padded`, spread `gap` cells apart, with zeros between them and `margin` of
/// zeros round a map of `size`.
template <typename Value>
void pad(const Maps<Value>& maps, Size size, int margin, int gap, Maps<Value>& padded) {
  padded.reset({size.width + 2 * margin, size.height + 2 * margin}, maps.channels, maps.count);
  const std::size_t run = std::size_t{1} * (gap == 1 ? maps.size.width : 1) * maps.channels;
  const Value* from = maps.cell(0);
  Value* done = padded.cell(0);
  for (int sample = 0; sample < maps.count; ++sample) {
    for (int y = 0; y < maps.size.height; ++y) {
      const std::size_t row = sample * padded.size.height + y * gap + margin;
      for (int x = 0; x < (gap == 1 ? 1 : maps.size.width); ++x, from += run) {
        Value* to = padded.cell(row * padded.size.width + x * gap + margin);
        std::fill(done, to, Value());
        done = std::copy_n(from, run, to);
      }
    }
  }
  std::fill(done, padded.cell(padded.cells()), Value());
}

}  // namespace haarvest::deep
