#include "train/deep/head_trainer.h"

#include <algorithm>

#include "base/parallel.h"

namespace haarvest::deep {

HeadTrainer::HeadTrainer(Architecture architecture, const DescentSettings& settings, Random random)
    : architecture_(std::move(architecture)),
      settings_(settings),
      random_(random),
      optimizer_(architecture_, settings.rate, random.fork(0)) {}

void HeadTrainer::set_biases(int first_channel, float bias) {
  Parameters& parameters = optimizer_.parameters();
  for (const int output : architecture_.outputs) {
    const std::size_t number = output - architecture_.inputs.size();
    const Layer& layer = architecture_.layers[number];
    float* end = parameters.values.data() + parameters.starts[number] + layer.parameter_count();
    std::fill(end - layer.channels + first_channel, end, bias);
  }
}

void HeadTrainer::measure_inputs() {
  constexpr std::size_t kEnough = 200;
  // A channel that hardly varies in these pictures is not magnified, since it may in others.
  constexpr double kLeastSpread = 0.5 * kMapUnit;
  for (std::size_t input = 0; input < architecture_.inputs.size(); ++input) {
    const std::size_t channels = architecture_.inputs[input];
    std::vector<double> sums(channels);
    std::vector<double> squares(channels);
    double cells = 1;
    for (std::size_t sample = 0; sample < samples_.size();
         sample += samples_.size() / kEnough + 1) {
      const Map& map = samples_[sample][input];
      for (std::size_t cell = 0; cell < map.cells(); ++cell, ++cells) {
        for (std::size_t c = 0; c < channels; ++c) {
          sums[c] += map.cell(cell)[c];
          squares[c] += map.cell(cell)[c] * map.cell(cell)[c];
        }
      }
    }
    means_.emplace_back();
    gains_.emplace_back();
    for (std::size_t c = 0; c < channels; ++c) {
      const double mean = sums[c] / cells;
      const double variance =
          std::max(squares[c] / cells - mean * mean, kLeastSpread * kLeastSpread);
      means_.back().push_back(static_cast<float>(mean));
      gains_.back().push_back(static_cast<float>(1 / std::sqrt(variance)));
    }
  }
}

void HeadTrainer::add_gradient(std::span<const std::size_t> chosen, const Loss& loss, Random random,
                               Backpropagation& pass, std::span<float> sums) const {
  for (int input = 0; input < std::ssize(architecture_.inputs); ++input) {
    const int channels = architecture_.inputs[input];
    pass.map(input).reset(samples_[chosen[0]][input].size, channels,
                          static_cast<int>(chosen.size()));
    float* out = pass.map(input).cell(0);
    const float* means = means_[input].data();
    std::vector<float> gains(channels);
    for (const std::size_t sample : chosen) {
      for (int c = 0; c < channels; ++c) {
        gains[c] = random.chance(settings_.dropout)
                       ? 0
                       : gains_[input][c] / static_cast<float>(1 - settings_.dropout);
      }
      const Map& map = samples_[sample][input];
      const std::int16_t* in = map.cell(0);
      for (std::size_t cell = map.cells(); cell > 0; --cell, in += channels, out += channels) {
        for (int c = 0; c < channels; ++c)
          out[c] = (static_cast<float>(in[c]) - means[c]) * gains[c];
      }
    }
  }
  pass.forward(optimizer_.parameters());
  std::vector<OutputView> outputs;
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    outputs.clear();
    for (const int output : architecture_.outputs) {
      const FloatMaps& maps = pass.map(output);
      const std::size_t first = i * maps.size.area();
      outputs.push_back(
          {maps.size, maps.channels, maps.cell(first), pass.gradient(output).cell(first)});
    }
    loss(chosen[i], outputs);
  }
  pass.backward(optimizer_.parameters(), sums);
}

Network HeadTrainer::train(const DescentRecipe& recipe, const Draw& draw, const Loss& loss,
                           channels::StepTimer& timer) {
  const std::size_t parts = settings_.parts;
  const std::size_t batch = parts * settings_.part_size;
  // A pass for each thread, and not for each part, keeps its maps in that core's cache.
  const std::size_t workers = std::min<std::size_t>(thread_count(), parts);
  std::vector<Backpropagation> passes(workers, Backpropagation(architecture_));
  std::vector gradients(parts, std::vector<float>(optimizer_.parameters().values.size()));
  for (int phase = 0; phase < recipe.phases && (phase == 0 || timer.has_time()); ++phase) {
    draw(phase, samples_);
    if (phase == 0) measure_inputs();
    Random random = random_.fork(1).fork(phase);
    std::vector<std::size_t> order;
    for (int pass = 0; pass < recipe.passes || order.size() < batch; ++pass)
      std::ranges::copy(random.permutation(samples_.size()), std::back_inserter(order));
    const std::size_t steps = order.size() / batch;
    for (std::size_t step = 0; step < steps && timer.has_time(); ++step) {
      timer.tick("training the head");
      parallel_for(workers, [&](std::size_t worker) {
        for (std::size_t part = worker; part < parts; part += workers) {
          const std::size_t first = step * batch + part * settings_.part_size;
          add_gradient(std::span(order).subspan(first, settings_.part_size), loss,
                       random.fork(first), passes[worker], gradients[part]);
        }
      });
      const double done = phase + static_cast<double>(step) / static_cast<double>(steps);
      optimizer_.step(gradients, timer.progress(done / recipe.phases));
    }
  }
  return finished();
}

Network HeadTrainer::finished() const {
  Parameters parameters = optimizer_.parameters();
  for (std::size_t number = 0; number < architecture_.layers.size(); ++number) {
    const Layer& layer = architecture_.layers[number];
    if (layer.input >= std::ssize(architecture_.inputs)) continue;
    float* weight = parameters.values.data() + parameters.starts[number];
    float* biases = weight + std::ptrdiff_t{layer.fan_in} * layer.channels;
    for (int i = 0; i < layer.fan_in; ++i) {
      for (int c = 0; c < layer.channels; ++c, ++weight) {
        biases[c] -= *weight * gains_[layer.input][i] * means_[layer.input][i];
        *weight *= gains_[layer.input][i] * kMapUnit;
      }
    }
  }
  return {architecture_, quantize(architecture_, parameters.values)};
}

}  // namespace haarvest::deep
