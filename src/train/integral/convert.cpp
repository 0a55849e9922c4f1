#include "train/integral/convert.h"

#include <algorithm>

#include "base/errors.h"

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
  const std::vector<FeatureUse> uses = member.model->features();
  const auto place_of = [&](int use) {
    if (use < 0 || use >= std::ssize(uses) || !pool.contains(uses[use].feature)) {
      fail("a weak model of type {} uses a feature that it does not list, or that its source lacks",
           member.model->type());
    }
    return place_among(features, pool.geometry(uses[use].feature).feature());
  };
  std::optional<WeakClassifier> form = member.model->as_weak_classifier();
  if (!form) {
    fail(
        "a weak model of type {} gives no tree or bins for a detector to run; override its "
        "as_weak_classifier",
        member.model->type());
  }
  WeakClassifier weak = std::move(*form);
  if (weak.bins) weak.bins->feature = place_of(weak.bins->feature);
  for (Node& node : weak.nodes) node.feature = place_of(node.feature);
  for (float& output : weak.outputs) output = static_cast<float>(output * member.scale + bias);
  return weak;
}

void drop_unused_features(IntegralCascade& cascade) {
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
