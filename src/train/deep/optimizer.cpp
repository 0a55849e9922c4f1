#include "train/deep/optimizer.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/parallel.h"

namespace haarvest::deep {
namespace {

/// Adam's rate, as a share of Muon's.
constexpr float kAdamShare = 0.2F;
constexpr float kDecay = 0.05F;
constexpr float kMomentum = 0.9F;
constexpr float kSquareMomentum = 0.99F;
constexpr double kWarmingSteps = 20;
/// The rate falls to nothing over this last share of the training.
constexpr double kCooling = 0.7;

/// Brings every singular value near 1, by Newton and Schulz's iteration. `tall` is `rows` by
/// `columns`, and no wider than it is tall.
void orthogonalize(std::vector<float>& tall, int rows, int columns) {
  constexpr int kIterations = 4;
  constexpr float kLinear = 3.4445F;
  constexpr float kCubic = -4.775F;
  constexpr float kQuintic = 2.0315F;
  const auto product = [&](const std::vector<float>& left, const std::vector<float>& square) {
    std::vector<float> result(left.size());
    add_product({left.data(), columns}, square.data(), static_cast<int>(left.size()) / columns,
                columns, columns, result.data());
    return result;
  };
  // A very tall matrix is multiplied only once, by the product of all the factors.
  const bool defers = rows > 2 * columns;
  const std::size_t area = std::size_t{1} * columns * columns;
  std::vector<float> gram;
  std::vector<float> deferred;
  for (int iteration = 0; iteration < kIterations; ++iteration) {
    if (iteration == 0 || !defers) {
      gram.assign(area, 0);
      add_product({tall.data(), 1, columns}, tall.data(), columns, rows, columns, gram.data());
    }
    std::vector<float> factor = product(gram, gram);
    // The trace of the square bounds the greatest value closely, which saves an iteration.
    double trace = 1e-30;
    for (std::size_t i = 0; i < area; i += columns + 1) trace += factor[i];
    const auto scale = static_cast<float>(iteration == 0 ? 1 / std::sqrt(std::sqrt(trace)) : 1);
    const float square = scale * scale;
    for (std::size_t i = 0; i < area; ++i)
      factor[i] = scale * (kCubic * square * gram[i] + kQuintic * square * (square * factor[i]));
    for (std::size_t i = 0; i < area; i += columns + 1) factor[i] += scale * kLinear;
    if (!defers) {
      tall = product(tall, factor);
      continue;
    }
    deferred = iteration == 0 ? factor : product(deferred, factor);
    if (iteration + 1 < kIterations) gram = product(product(factor, gram), factor);
  }
  if (defers) tall = product(tall, deferred);
}

}  // namespace

Optimizer::Optimizer(const Architecture& architecture, float rate, Random random)
    : architecture_(architecture),
      rate_(rate),
      parameters_(architecture),
      means_(parameters_.values),
      squares_(parameters_.values) {
  for (std::size_t i = 0; i < architecture.layers.size(); ++i) {
    const Layer& layer = architecture.layers[i];
    std::generate_n(
        parameters_.values.data() + parameters_.starts[i], layer.fan_in * layer.channels,
        [&] { return random.within(is_output(i) ? 0.1 : 1) / std::sqrt(layer.fan_in); });
    parameters_.transpose(layer, i);
  }
}

bool Optimizer::is_output(std::size_t layer) const {
  return std::ranges::count(architecture_.outputs, architecture_.inputs.size() + layer) > 0;
}

void Optimizer::step_orthogonally(const Layer& layer, std::size_t start, const float* gradient,
                                  float scale) {
  const bool is_tall = layer.fan_in >= layer.channels;
  const int input_step = is_tall ? layer.channels : 1;
  const int channel_step = is_tall ? 1 : layer.fan_in;
  const auto for_each_weight = [&](const auto& visit) {
    for (int i = 0; i < layer.fan_in; ++i) {
      for (int c = 0; c < layer.channels; ++c)
        visit(i * layer.channels + c, i * input_step + c * channel_step);
    }
  };
  std::vector<float> update(std::size_t{1} * layer.fan_in * layer.channels);
  float* means = means_.data() + start;
  for_each_weight([&](int own, int place) {
    means[own] = kMomentum * means[own] + gradient[own];
    update[place] = gradient[own] + kMomentum * means[own];
  });
  const auto [narrow, wide] = std::minmax(layer.fan_in, layer.channels);
  orthogonalize(update, wide, narrow);
  const float rate = scale * rate_;
  const float length =
      rate * std::sqrt(static_cast<float>(layer.channels) / static_cast<float>(narrow));
  const float kept = 1 - rate * kDecay;
  float* values = parameters_.values.data() + start;
  for_each_weight(
      [&](int own, int place) { values[own] = kept * values[own] - length * update[place]; });
}

void Optimizer::step(std::span<std::vector<float>> gradients, double progress) {
  ++steps_;
  const auto scale =
      static_cast<float>(std::min({steps_ / kWarmingSteps, (1 - progress) / kCooling, 1.0}));
  const auto rate = static_cast<float>(scale * rate_ * kAdamShare *
                                       std::sqrt(1 - std::pow(kSquareMomentum, steps_)) /
                                       (1 - std::pow(kMomentum, steps_)));
  parallel_for(architecture_.layers.size(), [&](std::size_t from_last) {
    // The largest layer is near the end, and should not start last.
    const std::size_t number = architecture_.layers.size() - 1 - from_last;
    const Layer& layer = architecture_.layers[number];
    const std::size_t start = parameters_.starts[number];
    std::vector<float> sum(layer.parameter_count());
    for (std::vector<float>& gradient : gradients) {
      std::transform(sum.begin(), sum.end(), gradient.data() + start, sum.begin(), std::plus());
      std::fill_n(gradient.data() + start, sum.size(), 0.0F);
    }
    const bool is_hidden = layer.kind == Layer::Kind::kPointwise && !is_output(number);
    if (is_hidden) step_orthogonally(layer, start, sum.data(), scale);
    for (std::size_t i = is_hidden ? sum.size() - layer.channels : 0; i < sum.size(); ++i) {
      constexpr float kEpsilon = 1e-8F;
      float& mean = means_[start + i];
      float& square = squares_[start + i];
      // The small terms keep both from becoming subnormal, which is slow.
      mean = kMomentum * mean + (1 - kMomentum) * sum[i] + kEpsilon * kEpsilon;
      square =
          kSquareMomentum * square + (1 - kSquareMomentum) * sum[i] * sum[i] + kEpsilon * kEpsilon;
      parameters_.values[start + i] -= rate * mean / std::sqrt(square);
    }
    parameters_.transpose(layer, number);
  });
}

}  // namespace haarvest::deep
