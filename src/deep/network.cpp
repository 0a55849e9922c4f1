#include "deep/network.h"

#include <cmath>

#include "base/bytes.h"
#include "base/errors.h"
#include "image/subpixels.h"

// docs/formats.md describes the saved form.

namespace haarvest::deep {
namespace {

/// A sum may then be 16 times too large for a map before it wraps round.
constexpr int kGreatestShift = 12;
constexpr std::size_t kChannelHeader = 6;

/// Small layers take little room, and rounding them costs the most.
int weight_bytes(const Layer& layer) {
  constexpr int kLarge = 8192;
  return layer.kind == Layer::Kind::kPointwise && layer.fan_in * layer.channels > kLarge ? 1 : 2;
}

/// A weight is saved as so many parts of its channel's greatest.
int weight_steps(const Layer& layer) { return weight_bytes(layer) == 1 ? INT8_MAX : INT16_MAX; }

std::size_t channel_bytes(const Layer& layer) {
  return kChannelHeader + std::size_t{1} * layer.fan_in * weight_bytes(layer);
}

std::size_t saved_bytes(const Layer& layer) {
  return layer.fan_in > 0 ? 1 + layer.channels * channel_bytes(layer) : 0;
}

void append_layer(const Layer& layer, std::span<const float> parameters, std::string& saved) {
  const std::size_t channels = layer.channels;
  std::vector<double> peaks(channels);
  for (std::size_t i = 0; i < channels * layer.fan_in; ++i)
    peaks[i % channels] = std::max<double>(peaks[i % channels], std::abs(parameters[i]));
  const double greatest = *std::max_element(peaks.begin(), peaks.end());
  int shift = kGreatestShift;
  while (shift > 0 && std::ldexp(greatest, shift) > INT16_MAX) --shift;
  append_little_endian(shift, 1, saved);
  const auto append = [&](double value, double limit, int bytes) {
    append_little_endian(std::llround(std::clamp(value, -limit, limit)), bytes, saved);
  };
  for (std::size_t channel = 0; channel < channels; ++channel) {
    const double peak = std::max(std::ceil(std::ldexp(peaks[channel], shift)), 1.0);
    append(peak, INT16_MAX, 2);
    append(std::ldexp(parameters[channels * layer.fan_in + channel], shift) * kMapUnit, 1 << 30, 4);
    for (int i = 0; i < layer.fan_in; ++i)
      append(std::ldexp(parameters[i * channels + channel], shift) / peak * weight_steps(layer),
             weight_steps(layer), weight_bytes(layer));
  }
}

Weights read_layer(const Layer& layer, std::string_view saved) {
  Weights weights{static_cast<std::uint8_t>(saved[0])};
  if (weights.shift > kGreatestShift) fail("has a layer whose shift is {}", weights.shift);
  weights.values.resize(std::size_t{1} * (layer.fan_in + 1) / 2 * 2 * layer.channels);
  weights.biases.resize(layer.channels);
  const std::size_t bytes = weight_bytes(layer);
  for (int channel = 0; channel < layer.channels; ++channel) {
    const std::string_view own = saved.substr(1 + channel * channel_bytes(layer));
    const auto peak = static_cast<int>(little_endian(own.substr(0, 2)));
    weights.biases[Weights::bias_place_of(layer, channel)] =
        static_cast<std::int32_t>(little_endian(own.substr(2, 4)) + (1U << weights.shift) / 2);
    for (int i = 0; i < layer.fan_in; ++i) {
      const std::uint64_t bits = little_endian(own.substr(kChannelHeader + i * bytes, bytes));
      const std::int64_t parts =
          bytes == 1 ? static_cast<std::int8_t>(bits) : static_cast<std::int16_t>(bits);
      weights.values[Weights::place_of(layer, i, channel)] =
          static_cast<std::int16_t>(rounded_quotient(parts * peak, weight_steps(layer)));
    }
  }
  return weights;
}

std::vector<std::size_t> assign_buffers(const Architecture& architecture) {
  const auto first = static_cast<int>(architecture.inputs.size());
  std::vector<int> last_uses(architecture.map_count());
  for (int map = first; map < architecture.map_count(); ++map) {
    const Layer& layer = architecture.layers[map - first];
    last_uses[layer.input] = last_uses[layer.other] = map;
  }
  std::vector<int> busy_until;
  std::vector<std::size_t> buffers;
  for (int map = first; map < architecture.map_count(); ++map) {
    const auto is_free = [&](int last_use) { return last_use < map; };
    buffers.push_back(std::find_if(busy_until.begin(), busy_until.end(), is_free) -
                      busy_until.begin());
    busy_until.resize(std::max(busy_until.size(), buffers.back() + 1));
    busy_until[buffers.back()] = last_uses[map];
  }
  return buffers;
}

}  // namespace

std::string quantize(const Architecture& architecture, std::span<const float> parameters) {
  std::string saved;
  for (const Layer& layer : architecture.layers) {
    if (layer.fan_in > 0) append_layer(layer, parameters, saved);
    parameters = parameters.subspan(layer.parameter_count());
  }
  return saved;
}

Network::Network(Architecture architecture, std::string saved)
    : architecture_(std::move(architecture)),
      saved_(std::move(saved)),
      buffers_(assign_buffers(architecture_)) {
  std::size_t needed = 0;
  for (const Layer& layer : architecture_.layers) needed += saved_bytes(layer);
  if (saved_.size() != needed)
    fail("has {} bytes of weights, but its layers take {}", saved_.size(), needed);
  std::string_view rest = saved_;
  for (const Layer& layer : architecture_.layers) {
    weights_.push_back(layer.fan_in > 0 ? read_layer(layer, rest) : Weights());
    rest.remove_prefix(saved_bytes(layer));
  }
}

void Network::run(std::span<const Map> inputs, std::span<Map> outputs) const {
  thread_local std::vector<Map> buffers;
  thread_local std::vector<const Map*> maps;
  buffers.resize(std::max(buffers.size(), buffers_.size()));
  maps.clear();
  for (std::size_t i = 0; i < architecture_.inputs.size(); ++i) maps.push_back(&inputs[i]);
  const std::span wanted = std::span(architecture_.outputs).first(outputs.size());
  for (std::size_t i = 0, made = 0; made < outputs.size(); ++i) {
    const Layer& layer = architecture_.layers[i];
    const auto output = std::find(wanted.begin(), wanted.end(), std::ssize(maps));
    made += output != wanted.end() ? 1 : 0;
    Map& result = output != wanted.end() ? outputs[output - wanted.begin()] : buffers[buffers_[i]];
    const Map& input = *maps[layer.input];
    result.reset(layer.size_from(input.size, input.channels), layer.channels);
    run_layer(layer, weights_[i], input, *maps[layer.other], result);
    maps.push_back(&result);
  }
}

}  // namespace haarvest::deep
