#include "propose/integral/cascade.h"

#include <algorithm>
#include <cmath>

#include "base/errors.h"
#include "image/resize.h"
#include "propose/integral/haar/haar.h"
#include "propose/integral/lbp/lbp.h"
#include "propose/integral/reference_evaluator.h"
#include "propose/integral/routes.h"

namespace haarvest {
namespace {

CropScore score_on_route(const IntegralCascade& cascade, const ReferenceEvaluator& evaluator,
                         const Route& route) {
  CropScore result{.accepted = true, .flat = evaluator.flat()};
  int segments = 0;
  for_each_segment(cascade, route, [&](std::span<const int> stages) {
    if (!result.accepted) return;
    const WindowResult segment = evaluator.run(stages);
    result.accepted = segment.accepted;
    result.stages_passed += segment.stages_passed;
    result.score +=
        (segment.total - cascade.stages[stages.back()].limit()) / spread_of(cascade, stages);
    ++segments;
  });
  result.score = result.accepted ? result.score / segments
                                 : result.stages_passed / static_cast<double>(route.size()) - 1;
  return result;
}

}  // namespace

bool IntegralCascade::has_tilted_features() const {
  return std::any_of(features.begin(), features.end(), [](const Feature& f) { return f.tilted; });
}

int IntegralCascade::weak_count() const {
  std::size_t count = 0;
  for (const Stage& stage : stages) count += stage.weak.size();
  return static_cast<int>(count);
}

CropScore score_crop(const IntegralCascade& cascade, GrayView crop) {
  ReferenceEvaluator evaluator(cascade);
  evaluator.set_window(resize_smooth(crop, cascade.window));
  CropScore best{.score = -HUGE_VAL};
  for (const Route& route : routes_of(cascade)) {
    const CropScore score = score_on_route(cascade, evaluator, route);
    if (!best.accepted && score.score > best.score) best = score;
  }
  return best;
}

IntegralCascade stricter(IntegralCascade cascade, double spreads) {
  std::vector<double> variances(cascade.stages.size());
  for (int i = 0; i < std::ssize(cascade.stages); ++i) {
    const int parent = parent_of(cascade, i);
    const bool carries = !cascade.stages[i].restart && parent >= 0;
    variances[i] =
        std::pow(spread_of(cascade, std::array{i}), 2) + (carries ? variances[parent] : 0);
    cascade.stages[i].threshold += static_cast<float>(spreads * std::sqrt(variances[i]));
  }
  return cascade;
}

const IntegralFamily& integral_family(FeatureType type) {
  if (type == FeatureType::kChannels) fail("channel features are no sums over rectangles");
  return type == FeatureType::kHaar ? haar_family() : lbp_family();
}

}  // namespace haarvest
