#include <algorithm>

#include "base/errors.h"
#include "propose/integral/cascade.h"
#include "propose/integral/family.h"

namespace haarvest {
namespace {

std::string describe_learners(const IntegralCascade& cascade) {
  std::size_t most_nodes = 0;
  std::size_t most_bins = 0;
  for (const Stage& stage : cascade.stages) {
    for (const WeakClassifier& weak : stage.weak) {
      most_nodes = std::max(most_nodes, weak.nodes.size());
      if (weak.bins) most_bins = std::max(most_bins, weak.outputs.size());
    }
  }
  if (most_bins > 0) return fmt::format("up to {} bins", most_bins);
  return most_nodes == 1 ? "stumps" : fmt::format("trees of up to {} nodes", most_nodes);
}

}  // namespace

ModelSummary summary_of(const IntegralCascade& cascade) {
  const IntegralTraits& traits = traits_of(cascade.feature_type);
  constexpr std::size_t kMostListedStages = 100;
  const std::vector<Stage>& stages = cascade.stages;
  const bool carries = stages.size() > 1 && !stages[1].restart;
  ModelSummary summary{{
      {"Window", to_text(cascade.window)},
      {"Features", fmt::format("{} {}{}", cascade.features.size(), traits.label,
                               cascade.has_tilted_features() ? ", some tilted" : "")},
      {"Weak classifiers",
       fmt::format("{} ({})", cascade.weak_count(), describe_learners(cascade))},
      {"Stages", fmt::format("{} ({}{})", stages.size(),
                             carries ? "the score carries on" : "the score restarts",
                             cascade.has_stage_tree() ? "; they form a tree" : "")},
  }};
  if (cascade.coarse_stages > 0)
    summary.lines.emplace_back("Coarse search",
                               "by the first " + counted(cascade.coarse_stages, "stage"));
  if (traits.normalised)
    summary.lines.emplace_back("Least deviation", fmt::format("{}", cascade.min_deviation));
  if (stages.size() > kMostListedStages) return summary;
  summary.table = "stage  weak classifiers  threshold\n";
  for (std::size_t i = 0; i < stages.size(); ++i) {
    summary.table +=
        fmt::format("{:5}  {:16}  {:9.4f}\n", i + 1, stages[i].weak.size(), stages[i].threshold);
  }
  return summary;
}

/// A tile for each weak classifier's first feature, and a shelf for each stage. Stages that carry
/// one total on share shelves, a row's worth at a time.
std::vector<FeatureShelf> draw_stages(const IntegralCascade& cascade, std::size_t per_row) {
  const IntegralFamily& family = integral_family(cascade.feature_type);
  constexpr std::size_t kMostTiles = 4000;
  std::vector<FeatureShelf> shelves;
  std::size_t tiles = 0;
  std::size_t first = 0;
  for (std::size_t i = 0; i < cascade.stages.size() && tiles < kMostTiles; ++i) {
    const Stage& stage = cascade.stages[i];
    if (shelves.empty() || stage.restart || stage.weak.size() > 1 ||
        shelves.back().tiles.size() >= per_row) {
      shelves.emplace_back();
      first = i;
    }
    FeatureShelf& shelf = shelves.back();
    for (const WeakClassifier& weak : stage.weak) {
      const int feature = weak.bins ? weak.bins->feature : weak.nodes[0].feature;
      if (tiles++ < kMostTiles) shelf.tiles.push_back(family.draw(cascade.features[feature]));
    }
    shelf.title = first == i ? fmt::format("stage {}: {}", i + 1,
                                           counted(stage.weak.size(), "weak classifier"))
                             : fmt::format("stages {} to {}", first + 1, i + 1);
  }
  return shelves;
}

FeatureShape IntegralFamily::gray_shape(const Rect& rect, bool tilted, std::uint8_t gray) {
  const std::array<Corner, 4> corners = corners_of(rect, tilted);
  FeatureShape shape{.rgb = {gray, gray, gray}};
  for (const int i : {0, 1, 3, 2})
    shape.outline.push_back({1.0 * corners[i].x, 1.0 * corners[i].y});
  return shape;
}

}  // namespace haarvest
