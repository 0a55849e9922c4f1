#include <algorithm>
#include <cmath>

#include "base/errors.h"
#include "propose/integral/cascade.h"
#include "propose/integral/family.h"
#include "propose/integral/routes.h"
#include "propose/integral/window_sums.h"

namespace haarvest {
namespace {

/// Keeps every sum and product in the scan finite.
bool is_modest(float value) { return std::abs(value) <= 1e12F; }

bool feature_fits(const Feature& feature, const IntegralTraits& traits, Size window) {
  return std::all_of(feature.rects.begin(), feature.rects.end(), [&](const WeightedRect& part) {
    const Rect& r = part.rect;
    return fits(r, feature.tilted, window) &&
           fits({r.x, r.y, traits.grid * r.width, traits.grid * r.height}, feature.tilted, window);
  });
}

void check_feature(const IntegralCascade& cascade, std::size_t index) {
  const Feature& feature = cascade.features[index];
  const IntegralTraits& traits = traits_of(cascade.feature_type);
  if (feature.rects.empty() || feature.rects.size() > traits.most_rects) {
    fail("feature {} has {} rectangles, but {} features have 1 to {}", index, feature.rects.size(),
         traits.label, traits.most_rects);
  }
  if (feature.tilted && !traits.weighted)
    fail("feature {} is tilted, which {} features cannot be", index, traits.label);
  for (const WeightedRect& part : feature.rects) {
    if (!is_modest(part.weight)) fail("feature {} has the weight {}", index, part.weight);
  }
  if (feature_fits(feature, traits, cascade.window)) return;
  const Size swapped{cascade.window.height, cascade.window.width};
  const bool swap_fits =
      std::all_of(cascade.features.begin(), cascade.features.end(),
                  [&](const Feature& f) { return feature_fits(f, traits, swapped); });
  fail("feature {} reaches outside the {} window{}", index, to_text(cascade.window),
       swap_fits ? fmt::format("; every feature fits {}, so swap the model's width and height",
                               to_text(swapped))
                 : "");
}

void check_feature_index(const IntegralCascade& cascade, int feature) {
  if (feature < 0 || feature >= std::ssize(cascade.features)) {
    fail("uses feature {}, but there are {}", feature, cascade.features.size());
  }
}

void check_tree(const IntegralCascade& cascade, const WeakClassifier& tree) {
  const auto count = std::ssize(tree.nodes);
  if (count < 1 || count > kMaxTreeNodes) {
    fail("has {} nodes; a tree takes 1 to {}", count, kMaxTreeNodes);
  }
  if (std::ssize(tree.outputs) != count + 1) {
    fail("has {} outputs, but needs {}", tree.outputs.size(), count + 1);
  }
  std::vector<int> parents(count);
  for (int index = 0; index < count; ++index) {
    const Node& node = tree.nodes[index];
    check_feature_index(cascade, node.feature);
    if (!std::isfinite(node.threshold)) fail("node {} has no finite threshold", index);
    if (index > 0 && parents[index] != 1) fail("node {} has {} parents", index, parents[index]);
    for (const int child : {node.left, node.right}) {
      if (child < -count || child >= count || (child > 0 && child <= index)) {
        fail("node {} has the child {}, which is neither a later node nor an output", index, child);
      }
      if (child > 0) ++parents[child];
    }
  }
}

void check_weak(const IntegralCascade& cascade, const WeakClassifier& weak) {
  for (const float output : weak.outputs) {
    if (!is_modest(output)) fail("has the output {}", output);
  }
  if (!weak.bins) return check_tree(cascade, weak);
  if (!weak.nodes.empty()) fail("has both nodes and bins");
  if (traits_of(cascade.feature_type).categorical()) fail("has bins, which need Haar features");
  check_feature_index(cascade, weak.bins->feature);
  if (weak.outputs.empty() || weak.outputs.size() > kMaxBins) {
    fail("has {} bins; it takes 1 to {}", weak.outputs.size(), kMaxBins);
  }
  if (!is_modest(weak.bins->start) || !is_modest(weak.bins->per_unit) || weak.bins->per_unit <= 0) {
    fail("has bins that start at {} with {} per unit", weak.bins->start, weak.bins->per_unit);
  }
}

void check_stage(const IntegralCascade& cascade, int index) {
  const Stage& stage = cascade.stages[index];
  if (stage.weak.empty()) fail("stage {} has no weak classifiers", index);
  if (!std::isfinite(stage.threshold)) fail("stage {} has no finite threshold", index);
  if (stage.parent && (*stage.parent < -1 || *stage.parent >= index)) {
    fail("stage {} has the parent {}, which is not an earlier stage", index, *stage.parent);
  }
  for (std::size_t weak = 0; weak < stage.weak.size(); ++weak) {
    try {
      check_weak(cascade, stage.weak[weak]);
    } catch (const Error& error) {
      fail("stage {}, weak classifier {}: {}", index, weak, error.what());
    }
  }
}

}  // namespace

void validate(const IntegralCascade& cascade) {
  constexpr std::size_t kMostRoutes = 64;
  constexpr int kLeastSide = 3;  // A window's deviation is taken inside a border of one pixel.
  if (std::min(cascade.window.width, cascade.window.height) < kLeastSide ||
      std::max(cascade.window.width, cascade.window.height) > kMaxWindowSide) {
    fail("the window is {}, but its sides must be from {} to {}", to_text(cascade.window),
         kLeastSide, kMaxWindowSide);
  }
  if (!(cascade.min_deviation >= 0 && cascade.min_deviation <= 128)) {
    fail("the least deviation is {}, but must be from 0 to 128", cascade.min_deviation);
  }
  const Size extent = cascade.extent;
  if (extent != Size{} &&
      (extent.width < cascade.window.width || extent.height < cascade.window.height ||
       std::max(extent.width, extent.height) >
           std::max(cascade.window.width, cascade.window.height))) {
    fail("the extent {} must lie between the window and the square of its longer side",
         to_text(extent));
  }
  if (cascade.stages.empty()) fail("there are no stages");
  for (std::size_t i = 0; i < cascade.features.size(); ++i) check_feature(cascade, i);
  for (int i = 0; i < std::ssize(cascade.stages); ++i) check_stage(cascade, i);
  if (cascade.coarse_stages < 0) fail("has {} coarse stages; 0 means none", cascade.coarse_stages);
  if (last_stages(cascade).size() > kMostRoutes) {
    fail("the stage tree has more than the limit of {} branches", kMostRoutes);
  }
}

}  // namespace haarvest
