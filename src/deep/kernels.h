#pragma once

// The integer layers. A sum of products starts from the bias, wraps round in 32 bits, is shifted
// right, and is held within 16 bits.

#include <span>

#include "deep/layers.h"

namespace haarvest::deep {

/// The kernels take a layer's channels in panels of so many. The last may be half empty.
inline constexpr int kPanel = 2 * kChannelBlock;

/// A layer with its weights, laid out for the kernels, which multiply two inputs at a time.
struct IntegerLayer : Layer {
  int shift = 0;  ///< 1.0 is 2 to this power.
  AlignedVector<std::int16_t> weights;
  std::vector<std::int32_t> biases;  ///< With the half that rounds the shift.

  std::size_t pairs() const { return (fan_in + 1) / 2; }
  /// By panel, pair of inputs, and lane.
  std::size_t weight_place(int number, int channel) const {
    const std::size_t pair = channel / kPanel * pairs() + number / 2;
    return 2 * (pair * kPanel + bias_place(channel) % kPanel) + number % 2;
  }
  /// A panel's lanes have the first four channels of both blocks, and then the others.
  static std::size_t bias_place(int channel) {
    return channel / kPanel * kPanel + channel / 4 % 2 * kChannelBlock +
           channel / kChannelBlock % 2 * 4 + channel % 4;
  }
};

/// One layer of any kind, or a filter after a pointwise layer, a gate or both, each of which reads
/// the last one's map. Those maps are never made whole, and so stay in the cache.
using Chain = std::span<const IntegerLayer>;

/// `result` has its size already, and is neither of the others. Large maps take several threads.
void run_chain(Chain chain, const Map& input, const Map& other, Map& result);
/// The same without vectors, which is the definition.
void run_chain_plainly(Chain chain, const Map& input, const Map& other, Map& result);

/// A hard sigmoid gives shares, in which this stands for 1.0, all but one part.
inline constexpr int kShareUnit = 1 << 15;
/// It rises over 6.0, which is doubled so often and then multiplied by so many 65536ths.
inline constexpr int kRampDoublings = 5;
inline constexpr int kRampSlope = 43690;

}  // namespace haarvest::deep
