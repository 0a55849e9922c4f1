#include <algorithm>

#include "deep/kernels.h"

namespace haarvest::deep {
namespace {

int saturated(int value) { return std::clamp<int>(value, INT16_MIN, INT16_MAX); }

int part_of(int value, int share) { return (value * share + kShareUnit / 2) >> 15; }

int activated(Activation activation, int value) {
  const int ramp = std::clamp(value + 3 * kMapUnit, 0, 6 * kMapUnit) << kRampDoublings;
  const auto share = static_cast<int>(std::int64_t{ramp} * kRampSlope >> 16);
  if (activation == Activation::kRelu) return std::max(value, 0);
  if (activation == Activation::kHardSwish) return part_of(value, share);
  return activation == Activation::kHardSigmoid ? share : value;
}

int value_at(const Map& map, int x, int y, int channel) {
  const bool inside = x >= 0 && y >= 0 && x < map.size.width && y < map.size.height;
  return inside ? map.cell(std::size_t{1} * y * map.size.width + x)[channel] : 0;
}

int convolved(const IntegerLayer& layer, const Map& input, int x, int y, int channel) {
  auto sum = static_cast<std::uint32_t>(layer.biases[IntegerLayer::bias_place(channel)]);
  for (int i = 0; i < layer.fan_in; ++i) {
    const int value = layer.kind == Layer::Kind::kPointwise
                          ? value_at(input, x, y, i)
                          : value_at(input, x * layer.stride + i % layer.side - layer.side / 2,
                                     y * layer.stride + i / layer.side - layer.side / 2, channel);
    sum += static_cast<std::uint32_t>(value * layer.weights[layer.weight_place(i, channel)]);
  }
  return activated(layer.activation, saturated(static_cast<std::int32_t>(sum) >> layer.shift));
}

int output_at(const IntegerLayer& layer, const Map& input, const Map& other, int x, int y,
              int channel) {
  if (layer.kind == Layer::Kind::kGate)
    return part_of(value_at(input, x, y, channel), convolved(layer, input, x, y, channel));
  if (layer.fan_in > 0) return convolved(layer, input, x, y, channel);
  if (layer.kind == Layer::Kind::kMean) {
    std::int64_t sum = 0;
    for (std::size_t i = 0; i < input.cells(); ++i) sum += input.cell(i)[channel];
    return static_cast<int>(sum / input.size.area());
  }
  const int own = value_at(input, x, y, channel);
  if (layer.kind == Layer::Kind::kProduct) return part_of(own, other.values[channel]);
  const int scale = other.size == input.size ? 1 : 2;
  return saturated(own + value_at(other, x / scale, y / scale, channel));
}

}  // namespace

void run_chain_plainly(Chain chain, const Map& input, const Map& other, Map& result) {
  const IntegerLayer& layer = chain.front();
  if (chain.size() > 1) {
    Map between;
    between.reset(input.size, layer.channels);
    run_chain_plainly(chain.first(1), input, input, between);
    return run_chain_plainly(chain.subspan(1), between, between, result);
  }
  std::int16_t* out = result.cell(0);
  for (int y = 0; y < result.size.height; ++y) {
    for (int x = 0; x < result.size.width; ++x) {
      for (int channel = 0; channel < layer.channels; ++channel)
        *out++ = static_cast<std::int16_t>(output_at(layer, input, other, x, y, channel));
    }
  }
}

}  // namespace haarvest::deep
