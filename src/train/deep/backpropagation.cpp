#include "train/deep/backpropagation.h"

#include <algorithm>

namespace haarvest::deep {
namespace {

/// Copies `maps` into `padded`, spread `gap` cells apart, with zeros between them and `margin` of
/// zeros round a map of `size`.
void pad(const FloatMaps& maps, Size size, int margin, int gap, FloatMaps& padded) {
  padded.reset({size.width + 2 * margin, size.height + 2 * margin}, maps.channels, maps.count);
  const std::size_t run = std::size_t{1} * (gap == 1 ? maps.size.width : 1) * maps.channels;
  const float* from = maps.cell(0);
  float* done = padded.cell(0);
  for (int sample = 0; sample < maps.count; ++sample) {
    for (int y = 0; y < maps.size.height; ++y) {
      const std::size_t row = sample * padded.size.height + y * gap + margin;
      for (int x = 0; x < (gap == 1 ? 1 : maps.size.width); ++x, from += run) {
        float* to = padded.cell(row * padded.size.width + x * gap + margin);
        std::fill(done, to, 0.0F);
        done = std::copy_n(from, run, to);
      }
    }
  }
  std::fill(done, padded.cell(padded.cells()), 0.0F);
}

void add_run(const float* __restrict from, std::size_t count, float* __restrict to) {
  for (std::size_t i = 0; i < count; ++i) to[i] += from[i];
}

/// Calls `visit` with the place of each run of values in `fine`, that of its partner in `other`,
/// and its length.
template <typename Visit>
void for_each_pair(const FloatMaps& fine, const FloatMaps& other, const Visit& visit) {
  if (fine.size == other.size) return visit(0, 0, fine.length());
  const std::size_t channels = fine.channels;
  const std::size_t width = fine.size.width;
  for (std::size_t row = 0; row < fine.cells() / width; ++row) {
    for (std::size_t x = 0; x < width; ++x)
      visit((row * width + x) * channels, (row / 2 * (width / 2) + x / 2) * channels, channels);
  }
}

}  // namespace

Parameters::Parameters(const Architecture& architecture) {
  for (const Layer& layer : architecture.layers) {
    starts.push_back(values.size());
    values.resize(values.size() + layer.parameter_count());
  }
  transposed = values;
}

void Parameters::transpose(const Layer& layer, std::size_t number) {
  const float* from = values.data() + starts[number];
  float* to = transposed.data() + starts[number];
  for (int i = 0; i < layer.fan_in; ++i) {
    for (int c = 0; c < layer.channels; ++c) {
      to[layer.kind == Layer::Kind::kPointwise ? c * layer.fan_in + i
                                               : (layer.fan_in - 1 - i) * layer.channels + c] =
          *from++;
    }
  }
}

Backpropagation::Backpropagation(const Architecture& architecture)
    : architecture_(architecture),
      maps_(architecture.map_count()),
      gradients_(architecture.map_count()),
      padded_inputs_(architecture.layers.size()) {}

void Backpropagation::forward(const Parameters& parameters) {
  for (std::size_t i = 0; i < architecture_.layers.size(); ++i) {
    const Layer& layer = architecture_.layers[i];
    const FloatMaps& input = maps_[layer.input];
    const float* weights = parameters.values.data() + parameters.starts[i];
    const std::size_t number = architecture_.inputs.size() + i;
    FloatMaps& result = maps_[number];
    for (FloatMaps* maps : {&result, &gradients_[number]})
      maps->reset(layer.size_from(input.size, input.channels), layer.channels, input.count);
    std::fill_n(gradients_[number].cell(0), result.length(), 0.0F);
    float* out = result.cell(0);
    if (layer.kind == Layer::Kind::kSum) {
      const FloatMaps& other = maps_[layer.other];
      std::copy_n(input.cell(0), result.length(), out);
      for_each_pair(result, other, [&](std::size_t at, std::size_t partner, std::size_t count) {
        add_run(other.cell(0) + partner, count, out + at);
      });
    } else if (layer.kind == Layer::Kind::kDepthwise) {
      // It keeps no bias, since the next layer's does as well.
      std::fill_n(out, result.length(), 0.0F);
      pad(input, input.size, layer.side / 2, 1, padded_inputs_[i]);
      add_filtered(padded_inputs_[i], weights, layer.side, layer.stride, result);
    } else {
      std::copy_n(weights + std::ptrdiff_t{layer.fan_in} * layer.channels, layer.channels, out);
      for (std::size_t done = layer.channels; done < result.length(); done *= 2)
        std::copy_n(out, std::min(done, result.length() - done), out + done);
      add_product({input.cell(0), layer.fan_in}, weights, static_cast<int>(result.cells()),
                  layer.fan_in, layer.channels, out);
      if (layer.activation == Activation::kRelu)
        std::transform(out, out + result.length(), out, [](float x) { return x > 0 ? x : 0; });
    }
  }
}

void Backpropagation::backward(const Parameters& parameters, std::span<float> sums) {
  for (std::size_t i = architecture_.layers.size(); i-- > 0;) {
    const Layer& layer = architecture_.layers[i];
    const FloatMaps& input = maps_[layer.input];
    const float* transposed = parameters.transposed.data() + parameters.starts[i];
    float* own_sums = sums.data() + parameters.starts[i];
    const std::size_t number = architecture_.inputs.size() + i;
    FloatMaps& gradient = gradients_[number];
    float* from = gradient.cell(0);
    FloatMaps& earlier = gradients_[layer.input];
    if (layer.kind == Layer::Kind::kSum) {
      FloatMaps& other = gradients_[layer.other];
      add_run(from, gradient.length(), earlier.cell(0));
      for_each_pair(gradient, other, [&](std::size_t at, std::size_t partner, std::size_t count) {
        add_run(from + at, count, other.cell(0) + partner);
      });
    } else if (layer.kind == Layer::Kind::kDepthwise) {
      add_filter_gradient(padded_inputs_[i], gradient, layer.side, layer.stride, own_sums);
      pad(gradient, input.size, layer.side / 2, layer.stride, padded_);
      add_filtered(padded_, transposed, layer.side, 1, earlier);
    } else {
      if (layer.activation == Activation::kRelu) {
        std::transform(from, from + gradient.length(), maps_[number].cell(0), from,
                       [](float slope, float value) { return value > 0 ? slope : 0; });
      }
      constexpr float kOne = 1;
      const auto cells = static_cast<int>(gradient.cells());
      add_product({input.cell(0), 1, layer.fan_in}, from, layer.fan_in, cells, layer.channels,
                  own_sums);
      add_product({&kOne, 0, 0}, from, 1, cells, layer.channels,
                  own_sums + std::ptrdiff_t{layer.fan_in} * layer.channels);
      if (layer.input >= std::ssize(architecture_.inputs))
        add_product({from, layer.channels}, transposed, cells, layer.channels, layer.fan_in,
                    earlier.cell(0));
    }
  }
}

}  // namespace haarvest::deep
