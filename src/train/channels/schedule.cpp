#include "train/channels/schedule.h"

#include <algorithm>

#include "train/deep/plan.h"

namespace haarvest::channels {
namespace {

constexpr double kProposerSeconds = 2;
constexpr double kRefinerSeconds = 6;
constexpr double kDeepProposerSeconds = 3.5;
constexpr double kDeepRefinerSeconds = 6;

/// Beside deep channels the trees get this share of the effort, divided by this power of the count
/// of branches. Their box and class heads get the last two shares of that.
constexpr double kShareBesideDeep = 0.75;
constexpr double kBranchDiscount = 0.15;
constexpr double kBoxShare = 0.3;
constexpr double kClassShare = 0.7;
/// A class head's trees times its classes. So many take a megabyte of the model's file.
constexpr std::size_t kMostClassOutputs = 22000;

/// A few objects are soon learnt, and many have more to teach. Turning makes each count as several.
double effort_for(const Corpus& corpus, const Branch& branch, const TrainOptions& options) {
  constexpr double kUsualObjects = 200;
  constexpr double kLeast = 0.2;
  constexpr double kMost = 1.5;
  double objects = 0;
  for (const std::size_t index : corpus.side(false)) {
    for (const TrueObject& object : corpus[index].objects)
      objects += static_cast<double>(std::ranges::count(branch.classes, object.class_index));
  }
  objects *= std::max(options.jitter.rotation / 45, 1.0);
  return std::clamp(std::sqrt(objects / kUsualObjects), kLeast, kMost);
}

}  // namespace

const char* Step::name() const {
  constexpr std::array kNames{"proposer", "refiner", "deep proposer", "deep refiner"};
  return kNames.at(static_cast<std::size_t>(kind));
}

std::vector<Step> plan_steps(const Corpus& corpus, const std::vector<Branch>& branches,
                             const TrainOptions& options, bool deep) {
  std::vector<Step> steps;
  for (const Step::Kind kind : {Step::Kind::kProposer, Step::Kind::kRefiner}) {
    for (std::size_t i = 0; i < branches.size(); ++i) {
      // A budget of flash decides the trees by itself.
      double effort = options.flash_kilobytes > 0 ? 1 : effort_for(corpus, branches[i], options);
      if (deep)
        effort *=
            kShareBesideDeep / std::pow(static_cast<double>(branches.size()), kBranchDiscount);
      const double seconds = kind == Step::Kind::kProposer ? kProposerSeconds : kRefinerSeconds;
      steps.push_back({kind, i, effort, effort * seconds});
    }
  }
  if (!deep) return steps;
  // Heads that have hardly learnt would spoil the trees' boxes, so a low effort spares them less.
  const double effort = deep::effort_for(corpus) * std::clamp(0.25 / options.effort, 1.0, 2.5);
  if (deep::plan_heads(corpus, 1, SIZE_MAX).proposer)
    steps.push_back({Step::Kind::kDeepProposer, 0, effort, effort * kDeepProposerSeconds});
  steps.push_back({Step::Kind::kDeepRefiner, 0, effort, effort * kDeepRefinerSeconds});
  return steps;
}

Step following(Step step, const Evaluation& of_trees, const Corpus& corpus) {
  constexpr double kUsualLack = 0.25;  // Of a perfect mAP50.
  constexpr double kImaginedPictures = 5;
  constexpr double kSteepness = 1.3;
  // Boxes can always be tighter, so the refiner is spared little.
  const double least = step.kind == Step::Kind::kDeepProposer ? 0.55 : 0.9;
  // Longer training would only learn a few objects by heart.
  const double most = std::min(1 + static_cast<double>(corpus.object_count()) / 800, 2.4);
  if (of_trees.objects.empty()) return step;
  const auto pictures = static_cast<double>(of_trees.scenes);
  const double lack = std::lerp(kUsualLack, 1 - of_trees.uncapped_map50(),
                                pictures / (pictures + kImaginedPictures));
  const double factor = std::clamp(std::pow(lack / kUsualLack, kSteepness), least, most);
  step.effort *= factor;
  step.cost *= factor;
  return step;
}

Recipe recipe_for(const FlashBudget& flash, double effort, std::size_t classes, bool deep) {
  const auto part = [&](double share) {
    return flash.recipe(std::max(effort * (deep ? share : 1), kLeastEffort), classes);
  };
  Recipe recipe = part(1);
  recipe.box_head = part(kBoxShare).box_head;
  recipe.class_head = part(kClassShare).class_head;
  if (HeadRecipe& head = recipe.class_head; deep && head.phases > 0) {
    const int each = head.trees / head.phases;
    head.phases = std::clamp(static_cast<int>(kMostClassOutputs / classes / each), 1, head.phases);
    head.trees = head.phases * each;
  }
  recipe.follows_error = flash.kilobytes() == 0;
  return recipe;
}

}  // namespace haarvest::channels
