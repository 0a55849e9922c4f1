#include "model/judge.h"

#include <algorithm>
#include <cmath>

namespace haarvest {

Judge::Judge(const CascadeData& cascade)
    : cascade_(cascade),
      tilted_(cascade.has_tilted_features()),
      largest_normaliser_(largest_normaliser(cascade.window, cascade.min_deviation)) {}

void Judge::look_at(GrayView window) { sums_.assign(window, tilted_); }

bool Judge::flat() const {
  return cascade_.feature_type == FeatureType::kHaar && sums_.normaliser() > largest_normaliser_;
}

float Judge::output(const WeakClassifier& weak) const {
  if (weak.bins) {
    const float value = sums_.haar(cascade_.features[weak.bins->feature]);
    const float bin = (value - weak.bins->start) * weak.bins->per_unit;
    const auto last = static_cast<float>(weak.outputs.size() - 1);
    return weak.outputs[bin > 0 ? static_cast<std::size_t>(std::min(bin, last)) : 0];
  }
  int at = 0;
  do {
    const Node& node = weak.nodes[at];
    const Feature& feature = cascade_.features[node.feature];
    bool left = false;
    if (cascade_.feature_type == FeatureType::kLbp) {
      const unsigned code = sums_.lbp(feature.rects[0].rect);
      left = ((node.subset[code / 32] >> (code % 32)) & 1U) != 0;
    } else {
      left = sums_.haar(feature) < node.threshold;
    }
    at = left ? node.left : node.right;
  } while (at > 0);
  return weak.outputs[-at];
}

Verdict Judge::run(std::span<const int> stages, double total) const {
  Verdict verdict{.flat = flat(), .total = total};
  if (verdict.flat) return verdict;
  for (const int index : stages) {
    const Stage& stage = cascade_.stages[index];
    if (stage.restart) verdict.total = 0;
    for (const WeakClassifier& weak : stage.weak) verdict.total += output(weak);
    if (verdict.total < stage.limit()) return verdict;
    ++verdict.stages_passed;
  }
  verdict.accepted = true;
  return verdict;
}

double spread_of(const CascadeData& cascade, std::span<const int> stages) {
  double variance = 0;
  for (const int stage : stages) {
    for (const WeakClassifier& weak : cascade.stages[stage].weak) {
      const auto [low, high] = std::minmax_element(weak.outputs.begin(), weak.outputs.end());
      const double half_range = (static_cast<double>(*high) - *low) / 2;
      variance += half_range * half_range;
    }
  }
  return variance > 0 ? std::sqrt(variance) : 1;
}

}  // namespace haarvest
