#include "deep/network.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/bytes.h"
#include "base/errors.h"

// docs/formats.md describes the saved form.

namespace haarvest::deep {
namespace {

/// A sum may then be 16 times too large for a map before it wraps round.
constexpr int kGreatestShift = 12;
constexpr std::size_t kChannelHeader = 6;

/// Small layers take little room, and rounding them costs the most.
int weight_bytes(const Layer& layer) {
  constexpr int kLarge = 8192;
  const std::int64_t weights = std::int64_t{layer.fan_in} * layer.channels;
  return layer.kind == Layer::Kind::kPointwise && weights > kLarge ? 1 : 2;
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

/// A channel's weights, from their parts of its peak: to nearest, and halves up.
template <typename Parts>
void read_weights(const char* saved, int peak, std::span<std::int16_t> weights) {
  constexpr unsigned kSteps = std::numeric_limits<Parts>::max();
  // It keeps the dividend above 0, and is lost in 16 bits.
  constexpr unsigned kRaised = kSteps << 16U;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    unsigned bits = static_cast<std::uint8_t>(saved[i * sizeof(Parts)]);
    if (sizeof(Parts) > 1) bits |= static_cast<std::uint8_t>(saved[2 * i + 1]) << 8U;
    const auto product = static_cast<unsigned>(static_cast<Parts>(bits) * peak);
    weights[i] = static_cast<std::int16_t>((product + kRaised + kSteps / 2) / kSteps);
  }
}

IntegerLayer read_layer(const Layer& shape, std::string_view saved) {
  IntegerLayer layer{shape};
  if (layer.fan_in == 0) return layer;
  layer.shift = static_cast<std::uint8_t>(saved[0]);
  if (layer.shift > kGreatestShift) fail("has a layer whose shift is {}", layer.shift);
  layer.biases.resize(std::size_t{1} * (layer.channels + kPanel - 1) / kPanel * kPanel);
  layer.weights.resize(2 * layer.pairs() * layer.biases.size());
  std::vector<std::int16_t> weights(2 * layer.pairs());
  for (int channel = 0; channel < layer.channels; ++channel) {
    const std::string_view own = saved.substr(1 + channel * channel_bytes(layer));
    layer.biases[IntegerLayer::bias_place(channel)] =
        static_cast<std::int32_t>(little_endian(own.substr(2, 4)) + (1U << layer.shift) / 2);
    (weight_bytes(layer) == 1
         ? read_weights<std::int8_t>
         : read_weights<std::int16_t>)(&own[kChannelHeader],
                                       static_cast<int>(little_endian(own.substr(0, 2))),
                                       std::span(weights).first(layer.fan_in));
    std::int16_t* out = &layer.weights[layer.weight_place(0, channel)];
    for (std::size_t i = 0; i < weights.size(); i += 2)
      std::copy_n(&weights[i], 2, out + i * kPanel);
  }
  return layer;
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
      steps_(plan_steps(architecture_)) {
  std::size_t needed = 0;
  for (const Layer& layer : architecture_.layers) needed += saved_bytes(layer);
  if (saved_.size() != needed)
    fail("has {} bytes of weights, but its layers take {}", saved_.size(), needed);
  std::string_view rest = saved_;
  for (const Layer& layer : architecture_.layers) {
    layers_.push_back(read_layer(layer, rest));
    rest.remove_prefix(saved_bytes(layer));
  }
}

std::vector<Network::Step> Network::plan_steps(const Architecture& architecture) {
  const std::vector<Layer>& layers = architecture.layers;
  const std::size_t inputs = architecture.inputs.size();
  std::vector<std::size_t> last_readers(architecture.map_count());
  for (std::size_t i = 0; i < layers.size(); ++i)
    last_readers[layers[i].input] = last_readers[layers[i].other] = i;
  for (const int output : architecture.outputs) last_readers[output] = layers.size();
  const auto feeds_only_next = [&](std::size_t i, Layer::Kind kind) {
    return layers[i].kind == kind && i + 1 < layers.size() && last_readers[inputs + i] == i + 1 &&
           layers[i].fan_in <= architecture.channels_of(layers[i].input);
  };
  std::vector<Step> steps;
  std::vector<std::size_t> busy_until;
  for (std::size_t first = 0; first < layers.size(); first = steps.back().end_layer) {
    std::size_t last = first;
    for (const Layer::Kind kind : {Layer::Kind::kPointwise, Layer::Kind::kGate})
      last += feeds_only_next(last, kind) ? 1 : 0;
    if (layers[last].kind != Layer::Kind::kDepthwise) last = first;
    const auto is_free = [&](std::size_t last_reader) { return last_reader < first; };
    const std::size_t buffer =
        std::find_if(busy_until.begin(), busy_until.end(), is_free) - busy_until.begin();
    busy_until.resize(std::max(busy_until.size(), buffer + 1));
    busy_until[buffer] = last_readers[inputs + last];
    steps.push_back({first, last + 1, buffer});
  }
  return steps;
}

void Network::run(std::span<const Map> inputs, std::span<Map> outputs) const {
  thread_local std::vector<Map> buffers;
  thread_local std::vector<const Map*> maps;
  buffers.resize(std::max(buffers.size(), steps_.size()));
  maps.resize(architecture_.map_count());
  for (std::size_t i = 0; i < architecture_.inputs.size(); ++i) maps[i] = &inputs[i];
  const std::span wanted = std::span(architecture_.outputs).first(outputs.size());
  for (std::size_t i = 0, made = 0; made < outputs.size(); ++i) {
    const auto [first, end, buffer] = steps_[i];
    const Chain chain = layers().subspan(first, end - first);
    const auto map = static_cast<int>(architecture_.inputs.size() + end - 1);
    const auto output = std::find(wanted.begin(), wanted.end(), map);
    made += output != wanted.end() ? 1 : 0;
    Map& result = output != wanted.end() ? outputs[output - wanted.begin()] : buffers[buffer];
    const Map& input = *maps[chain.front().input];
    result.reset(chain.back().size_from(input.size, input.channels), chain.back().channels);
    run_chain(chain, input, *maps[chain.front().other], result);
    maps[map] = &result;
  }
}

}  // namespace haarvest::deep
