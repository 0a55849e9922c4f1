#include "haarvest/cascade.h"

#include <algorithm>
#include <cmath>

#include "base/errors.h"
#include "feature/window_sums.h"
#include "model/routes.h"

namespace haarvest {
namespace {

/// Keeps every sum and product in the scan finite.
bool is_modest(float value) { return std::abs(value) <= 1e12F; }

bool feature_fits(const Feature& feature, FeatureType type, Size window) {
  return std::all_of(feature.rects.begin(), feature.rects.end(), [&](const WeightedRect& part) {
    const Rect& r = part.rect;
    if (!fits(r, feature.tilted, window)) return false;
    return type == FeatureType::kHaar || fits({r.x, r.y, 3 * r.width, 3 * r.height}, false, window);
  });
}

void check_feature(const CascadeData& data, std::size_t index) {
  const Feature& feature = data.features[index];
  const bool lbp = data.feature_type == FeatureType::kLbp;
  if (feature.rects.empty() || feature.rects.size() > (lbp ? 1 : 3)) {
    fail("feature {} has {} rectangles; Haar takes 1 to 3 and LBP 1", index, feature.rects.size());
  }
  if (lbp && feature.tilted) fail("feature {} is tilted, which LBP features cannot be", index);
  for (const WeightedRect& part : feature.rects) {
    if (!is_modest(part.weight)) fail("feature {} has the weight {}", index, part.weight);
  }
  if (feature_fits(feature, data.feature_type, data.window)) return;
  const Size swapped{data.window.height, data.window.width};
  const bool swap_fits =
      std::all_of(data.features.begin(), data.features.end(),
                  [&](const Feature& f) { return feature_fits(f, data.feature_type, swapped); });
  fail("feature {} reaches outside the {} window{}", index, to_text(data.window),
       swap_fits ? fmt::format("; every feature fits {}, so swap the model's width and height",
                               to_text(swapped))
                 : "");
}

void check_feature_index(const CascadeData& data, int feature) {
  if (feature < 0 || feature >= std::ssize(data.features)) {
    fail("uses feature {}, but there are {}", feature, data.features.size());
  }
}

void check_tree(const CascadeData& data, const WeakClassifier& tree) {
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
    check_feature_index(data, node.feature);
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

void check_weak(const CascadeData& data, const WeakClassifier& weak) {
  for (const float output : weak.outputs) {
    if (!is_modest(output)) fail("has the output {}", output);
  }
  if (!weak.bins) return check_tree(data, weak);
  if (!weak.nodes.empty()) fail("has both nodes and bins");
  if (data.feature_type != FeatureType::kHaar) fail("has bins, which need Haar features");
  check_feature_index(data, weak.bins->feature);
  if (weak.outputs.empty() || weak.outputs.size() > kMaxBins) {
    fail("has {} bins; it takes 1 to {}", weak.outputs.size(), kMaxBins);
  }
  if (!is_modest(weak.bins->start) || !is_modest(weak.bins->per_unit) || weak.bins->per_unit <= 0) {
    fail("has bins that start at {} with {} per unit", weak.bins->start, weak.bins->per_unit);
  }
}

void check_stage(const CascadeData& data, int index) {
  const Stage& stage = data.stages[index];
  if (stage.weak.empty()) fail("stage {} has no weak classifiers", index);
  if (!std::isfinite(stage.threshold)) fail("stage {} has no finite threshold", index);
  if (stage.parent && (*stage.parent < -1 || *stage.parent >= index)) {
    fail("stage {} has the parent {}, which is not an earlier stage", index, *stage.parent);
  }
  for (std::size_t weak = 0; weak < stage.weak.size(); ++weak) {
    try {
      check_weak(data, stage.weak[weak]);
    } catch (const Error& error) {
      fail("stage {}, weak classifier {}: {}", index, weak, error.what());
    }
  }
}

void check(const CascadeData& data) {
  constexpr std::size_t kMostRoutes = 64;
  const int least_side = 3;
  if (std::min(data.window.width, data.window.height) < least_side ||
      std::max(data.window.width, data.window.height) > kMaxWindowSide) {
    fail("the window is {}, but its sides must be from {} to {}", to_text(data.window), least_side,
         kMaxWindowSide);
  }
  if (!(data.min_deviation >= 0 && data.min_deviation <= 128)) {
    fail("the least deviation is {}, but must be from 0 to 128", data.min_deviation);
  }
  if (!std::isfinite(data.min_score)) fail("the default threshold is not a finite number");
  const Size extent = data.extent;
  if (extent != Size{} &&
      (extent.width < data.window.width || extent.height < data.window.height ||
       std::max(extent.width, extent.height) > std::max(data.window.width, data.window.height))) {
    fail("the extent {} must lie between the window and the square of its longer side",
         to_text(extent));
  }
  if (data.stages.empty()) fail("there are no stages");
  for (std::size_t i = 0; i < data.features.size(); ++i) check_feature(data, i);
  for (int i = 0; i < std::ssize(data.stages); ++i) check_stage(data, i);
  if (last_stages(data).size() > kMostRoutes) {
    fail("the stage tree has more than the limit of {} branches", kMostRoutes);
  }
}

}  // namespace

int CascadeData::weak_count() const {
  std::size_t count = 0;
  for (const Stage& stage : stages) count += stage.weak.size();
  return static_cast<int>(count);
}

bool CascadeData::has_stage_tree() const {
  for (int i = 0; i < std::ssize(stages); ++i) {
    if (parent_of(*this, i) != i - 1) return true;
  }
  return false;
}

bool CascadeData::has_tilted_features() const {
  return std::any_of(features.begin(), features.end(), [](const Feature& f) { return f.tilted; });
}

Cascade::Cascade(CascadeData data) {
  check(data);
  data_ = std::make_shared<const CascadeData>(std::move(data));
}

}  // namespace haarvest
