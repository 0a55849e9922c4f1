#include "train/deep/pretrained.h"

#include <fmt/format.h>

#include <cmath>
#include <cstring>

#include "deep/backbone.h"

namespace haarvest::deep {
namespace {

std::vector<float> tensor(const std::string& name) {
  const std::string_view bytes = pretrained_tensor(name);
  std::vector<float> values(bytes.size() / sizeof(float));
  std::copy(bytes.begin(), bytes.end(), reinterpret_cast<char*>(values.data()));
  return values;
}

/// A convolution's parameters as a layer has them, with the batch norm after it, if any, folded in.
std::vector<float> folded(const std::string& convolution, const std::string& norm) {
  constexpr double kEpsilon = 1e-5;
  const std::vector<float> weights = tensor(convolution + ".weight");
  std::vector<float> biases = tensor((norm.empty() ? convolution : norm) + ".bias");
  const std::vector<float> gains = tensor(norm + ".weight");
  const std::vector<float> means = tensor(norm + ".running_mean");
  const std::vector<float> variances = tensor(norm + ".running_var");
  const std::size_t channels = biases.size();
  const std::size_t fan_in = weights.size() / channels;
  std::vector<float> parameters(weights.size());
  for (std::size_t c = 0; c < channels; ++c) {
    const double gain = norm.empty() ? 1 : gains[c] / std::sqrt(variances[c] + kEpsilon);
    for (std::size_t i = 0; i < fan_in; ++i)
      parameters[i * channels + c] = static_cast<float>(gain * weights[c * fan_in + i]);
    if (!norm.empty()) biases[c] -= static_cast<float>(gain * means[c]);
  }
  parameters.insert(parameters.end(), biases.begin(), biases.end());
  return parameters;
}

/// The original reads 3x3 pixels of red, green and blue, each scaled by ImageNet's mean and spread.
std::vector<float> stem_for_luma_and_chroma(const std::vector<float>& original) {
  constexpr std::array<double, 3> kMeans{0.485, 0.456, 0.406};
  constexpr std::array<double, 3> kSpreads{0.229, 0.224, 0.225};
  constexpr std::array<double, 3> kFromBlue{0, -0.344136, 1.772};
  constexpr std::array<double, 3> kFromRed{1.402, -0.714136, 0};
  constexpr int kTaps = 9;
  constexpr int kInputs = kStemRows * kStemRun;
  const std::size_t channels = original.size() / (3 * kTaps + 1);
  std::vector<float> stem(kInputs * channels);
  stem.insert(stem.end(), original.end() - static_cast<std::ptrdiff_t>(channels), original.end());
  for (std::size_t i = 0; i < channels * 3 * kTaps; ++i) {
    const std::size_t colour = i / channels / kTaps;
    const std::size_t y = i / channels % kTaps / 3;
    const std::size_t x = i / channels % 3;
    const auto add = [&](std::size_t input, double factor) {
      stem[input * channels + i % channels] +=
          static_cast<float>(original[i] * factor / kSpreads[colour]);
    };
    constexpr double kLevel = kMapUnit / 255.0;
    const std::size_t chroma = (3 + (y + 1) / 2) * kStemRun + (x + 1) / 2 * 2;
    add(y * kStemRun + x, kLevel);
    add(chroma, kLevel * kFromBlue[colour]);
    add(chroma + 1, kLevel * kFromRed[colour]);
    add(kInputs, 128 / 255.0 - kMeans[colour]);
  }
  return stem;
}

/// For each of the stem's channels, the power of two that leaves room for its greatest values.
std::vector<float> stem_gains() {
  constexpr float kMostDeviations = 16;
  constexpr float kRoom = 1.0F * INT16_MAX / kMapUnit;
  std::vector<float> gains = tensor("bn1.weight");
  const std::vector<float> means = tensor("bn1.bias");
  for (std::size_t c = 0; c < gains.size(); ++c)
    gains[c] = std::ldexp(
        1.0F, std::ilogb(kRoom / (1 + std::abs(means[c]) + kMostDeviations * std::abs(gains[c]))));
  return gains;
}

}  // namespace

bool has_pretrained_weights() { return !pretrained_tensor("conv_stem.weight").empty(); }

Network pretrained_backbone(int levels) {
  std::vector<float> parameters = stem_for_luma_and_chroma(folded("conv_stem", "bn1"));
  const std::vector<float> gains = stem_gains();
  for (std::size_t i = 0; i < parameters.size(); ++i) parameters[i] *= gains[i % gains.size()];
  for (const float gain : gains) parameters.push_back(1 / gain);
  parameters.resize(parameters.size() + gains.size());
  const std::size_t first_block = parameters.size();
  for (const std::string_view block :
       {"0.0", "1.0", "1.1", "2.0", "2.1", "2.2", "3.0", "3.1", "4.0", "4.1", "4.2"}) {
    const std::string prefix = fmt::format("blocks.{}.", block);
    int norms = 0;
    // The first block does not expand, and calls its last convolution by the first's name.
    const bool expands = block != "0.0";
    for (const std::string_view name : {expands ? "conv_pw" : "", "conv_dw", "se.conv_reduce",
                                        "se.conv_expand", expands ? "conv_pwl" : "conv_pw"}) {
      const std::string convolution = prefix + std::string(name);
      if (pretrained_tensor(convolution + ".weight").empty()) continue;
      const std::vector<float> more = folded(
          convolution, name.starts_with("se.") ? "" : fmt::format("{}bn{}", prefix, ++norms));
      parameters.insert(parameters.end(), more.begin(), more.end());
    }
  }
  constexpr std::size_t kFirstTaps = 9;
  for (std::size_t i = 0; i < kFirstTaps * gains.size(); ++i)
    parameters[first_block + i] /= gains[i % gains.size()];
  Architecture architecture = backbone_architecture(levels);
  std::string saved = quantize(architecture, parameters);
  return {std::move(architecture), std::move(saved)};
}

}  // namespace haarvest::deep
