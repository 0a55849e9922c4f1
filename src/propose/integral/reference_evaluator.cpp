#include "propose/integral/reference_evaluator.h"

#include <algorithm>
#include <cmath>

namespace haarvest {

ReferenceEvaluator::ReferenceEvaluator(const IntegralCascade& cascade)
    : cascade_(cascade),
      family_(integral_family(cascade.feature_type)),
      tilted_(cascade.has_tilted_features()),
      largest_normaliser_(largest_normaliser(cascade.window, cascade.min_deviation)) {}

void ReferenceEvaluator::set_window(GrayView window) { sums_.assign(window, tilted_); }

bool ReferenceEvaluator::flat() const {
  return family_.traits().normalised && sums_.normaliser() > largest_normaliser_;
}

float ReferenceEvaluator::output(const WeakClassifier& weak) const {
  if (weak.bins) {
    const float value = family_.value(sums_, cascade_.features[weak.bins->feature]);
    const float bin = (value - weak.bins->start) * weak.bins->per_unit;
    const auto last = static_cast<float>(weak.outputs.size() - 1);
    return weak.outputs[bin > 0 ? static_cast<std::size_t>(std::min(bin, last)) : 0];
  }
  int at = 0;
  do {
    const Node& node = weak.nodes[at];
    const float value = family_.value(sums_, cascade_.features[node.feature]);
    at = goes_left(node, value, family_.traits().categorical()) ? node.left : node.right;
  } while (at > 0);
  return weak.outputs[-at];
}

WindowResult ReferenceEvaluator::run(std::span<const int> stages, double total) const {
  WindowResult result{.flat = flat(), .total = total};
  if (result.flat) return result;
  for (const int index : stages) {
    const Stage& stage = cascade_.stages[index];
    if (stage.restart) result.total = 0;
    for (const WeakClassifier& weak : stage.weak) result.total += output(weak);
    if (result.total < stage.limit()) return result;
    ++result.stages_passed;
  }
  result.accepted = true;
  return result;
}

double spread_of(const IntegralCascade& cascade, std::span<const int> stages) {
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
