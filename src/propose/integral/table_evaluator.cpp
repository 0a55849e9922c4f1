#include "propose/integral/table_evaluator.h"

#include <algorithm>

#include "propose/integral/reference_evaluator.h"
#include "propose/integral/table_kernel.h"

namespace haarvest {

TableEvaluator::TableEvaluator(const IntegralCascade& cascade)
    : cascade_(cascade),
      traits_(traits_of(cascade.feature_type)),
      read_(table_reader(cascade.feature_type)),
      tilted_(cascade.has_tilted_features()),
      largest_normaliser_(largest_normaliser(cascade.window, cascade.min_deviation)),
      values_(1) {}

bool TableEvaluator::flat(std::size_t window) const {
  const float normaliser = table_.normalisers()[window];
  return traits_.normalised && (normaliser == 0 || normaliser > largest_normaliser_);
}

void TableEvaluator::compute(int feature, Values& values) const {
  const Feature& given = cascade_.features[feature];
  Geometry geometry{.count = static_cast<int>(given.rects.size()), .tilted = given.tilted};
  std::copy(given.rects.begin(), given.rects.end(), geometry.rects.begin());
  read_(table_, geometry, std::span(values).first(size()), 0);
}

void TableEvaluator::write_outputs(const WeakClassifier& weak, float* outputs) {
  const std::size_t count = size();
  const float* choices = weak.outputs.data();
  if (weak.bins) {
    compute(weak.bins->feature, values_[0]);
    return look_up_bins(std::span(values_[0]).first(count), weak.bins->start, weak.bins->per_unit,
                        weak.outputs, outputs);
  }
  values_.resize(std::max(values_.size(), weak.nodes.size()));
  for (std::size_t i = 0; i < weak.nodes.size(); ++i) compute(weak.nodes[i].feature, values_[i]);
  for (std::size_t i = 0; i < count; ++i) {
    int at = 0;
    do {
      const Node& node = weak.nodes[at];
      const std::array children{node.right, node.left};
      at = children[goes_left(node, values_[at][i], traits_.categorical()) ? 1 : 0];
    } while (at > 0);
    outputs[i] = choices[-at];
  }
}

}  // namespace haarvest
