#include "train/channels/flash_budget.h"

#include <algorithm>
#include <cmath>

#include "export_c/flash.h"
#include "train/channels/tree_trainer.h"

namespace haarvest::channels {
namespace {

/// A tree with several outputs is mostly leaves, so four values for each buy more trees than they
/// lose in exactness.
constexpr int kNarrowBits = 2;
/// What the scan loses, no refiner finds, so it gives up trees only under this share.
constexpr double kScanShrinksFrom = 0.3;
/// Fewer trees have the time to see more, up to so many times. Their long steps magnify chance, so
/// samples gain more than features.
constexpr double kMostMoreSamples = 3;
constexpr double kMostMoreFeatures = 1.3;
constexpr double kLeastShare = 0.001;

void limit_trees(HeadRecipe& head, double most_trees) {
  const int batches = std::max(static_cast<int>(most_trees) / TreeTrainer::kBatch, 1);
  const double squeeze = 1.0 * head.trees / (batches * TreeTrainer::kBatch);
  if (squeeze <= 1) return;
  head.trees = batches * TreeTrainer::kBatch;
  head.phases = std::min(head.phases, batches);
  TreeSettings& settings = head.settings;
  settings.rate = std::min(settings.rate * std::sqrt(squeeze), kGreatestRate);
  const auto more = [&](std::size_t count, double most) {
    return static_cast<std::size_t>(static_cast<double>(count) * std::min(squeeze, most));
  };
  settings.working_set = more(settings.working_set, kMostMoreSamples);
  settings.features_per_tree = more(settings.features_per_tree, kMostMoreFeatures);
}

std::size_t tree_bytes(const Recipe& recipe, std::size_t classes) {
  const auto bytes = [](const HeadRecipe& head, std::size_t outputs) {
    return head.trees * head_tree_bytes(outputs, head.settings.leaf_bits);
  };
  return recipe.rounds.back().sequence.trees * kSequenceTreeBytes +
         bytes(recipe.window_box_head, 4) + bytes(recipe.box_head, 4) +
         bytes(recipe.score_head, 1) + bytes(recipe.class_head, classes);
}

}  // namespace

FlashBudget::FlashBudget(const TrainOptions& options, const std::vector<Branch>& branches,
                         const std::vector<std::string>& classes, std::size_t bytes_in_hand)
    : effort_(options.effort),
      memory_{options.memory_megabytes, bytes_in_hand},
      kilobytes_(options.flash_kilobytes) {
  if (kilobytes_ == 0) return;
  const auto bytes = [&] {
    std::size_t total = kChannelCodeBytes + group_and_name_bytes(branches.size(), classes);
    for (const Branch& branch : branches)
      total += tree_bytes(recipe(effort_, branch.classes.size()), branch.classes.size());
    return total;
  };
  narrow_leaves_ = bytes() > kKilobyte * kilobytes_;
  while (bytes() > kKilobyte * kilobytes_ && share_ > kLeastShare) share_ *= 0.99;
  require_flash(kilobytes_, bytes());
}

Recipe FlashBudget::recipe(double effort, std::size_t classes) const {
  const Recipe full = make_recipe(effort_, memory_, classes);
  Recipe recipe = make_recipe(effort, memory_, classes);
  const double scan_share = std::min(std::sqrt(share_ / kScanShrinksFrom), 1.0);
  limit_trees(recipe.rounds.back().sequence, scan_share * full.rounds.back().sequence.trees);
  limit_trees(recipe.window_box_head, scan_share * full.window_box_head.trees);
  limit_trees(recipe.box_head, share_ * full.box_head.trees);
  limit_trees(recipe.class_head, share_ * full.class_head.trees);
  limit_trees(recipe.score_head, share_ * full.score_head.trees);
  if (narrow_leaves_)
    recipe.box_head.settings.leaf_bits = recipe.class_head.settings.leaf_bits = kNarrowBits;
  return recipe;
}

}  // namespace haarvest::channels
