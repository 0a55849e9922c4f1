#include "train/convert.h"

#include <algorithm>

#include "boost/weak_models.h"

namespace haarvest {
namespace {

int place_among(std::vector<Feature>& features, const Feature& feature) {
  const auto place =
      static_cast<int>(std::find(features.begin(), features.end(), feature) - features.begin());
  if (place == std::ssize(features)) features.push_back(feature);
  return place;
}

}  // namespace

WeakClassifier to_weak(const Member& member, double bias, const FeaturePool& pool,
                       std::vector<Feature>& features) {
  const auto place_of = [&](FeatureId id) {
    return place_among(features, pool.geometry(id).feature());
  };
  WeakClassifier weak;
  if (const auto* bins = dynamic_cast<const BinsModel*>(member.model.get())) {
    // The edges are evenly spaced, and a window has no missing values.
    const std::vector<float>& edges = bins->edges;
    const float span = edges.size() > 1
                           ? (edges.back() - edges.front()) / static_cast<float>(edges.size() - 1)
                           : 1;
    const float width = std::max(span, 1e-9F);
    weak.bins = {place_of(bins->feature), edges.front() - width, 1 / width};
    weak.outputs.assign(bins->outputs.begin(), bins->outputs.end() - 1);
  } else {
    const auto& tree = dynamic_cast<const TreeModel&>(*member.model);
    for (const Split& split : tree.splits) {
      weak.nodes.push_back({place_of(split.feature), split.threshold,
                            split.categories.value_or(CategorySet{}), split.children[Split::kLeft],
                            split.children[Split::kRight]});
    }
    weak.outputs = tree.leaves;
  }
  for (float& output : weak.outputs) output = static_cast<float>(output * member.scale + bias);
  return weak;
}

void drop_unused_features(CascadeData& cascade) {
  std::vector<Feature> used;
  std::vector<int> places(cascade.features.size(), -1);
  const auto renumber = [&](int& feature) {
    if (places[feature] < 0) {
      places[feature] = static_cast<int>(used.size());
      used.push_back(cascade.features[feature]);
    }
    feature = places[feature];
  };
  for (Stage& stage : cascade.stages) {
    for (WeakClassifier& weak : stage.weak) {
      if (weak.bins) renumber(weak.bins->feature);
      for (Node& node : weak.nodes) renumber(node.feature);
    }
  }
  cascade.features = std::move(used);
}

}  // namespace haarvest
