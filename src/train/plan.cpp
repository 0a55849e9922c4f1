#include "train/plan.h"

#include <algorithm>
#include <array>

#include "base/errors.h"
#include "base/text.h"
#include "model/branch.h"
#include "options/words.h"
#include "train/integral/train.h"
#include "train/options.h"

namespace haarvest {
namespace {

/// The changed options that a channel model cannot obey, as their fields: those that change the
/// samples, and the others.
struct IntegralOptions {
  std::string_view augmentation;
  std::string_view other;
};

IntegralOptions integral_options_in(TrainOptions options) {
  TrainOptions untouched;
  OptionList defaults = describe(untouched);
  IntegralOptions found;
  for (const OptionDescriptor& option : describe(options)) {
    if (option.note.empty() || option.value() == defaults[option.name].value() ||
        is_among(option.name,
                 {"features", "method", "format", "mirror", "rotation", "light", "validation",
                  "scene-negatives", "one-class", "colour", "effort", "flash", "seed"}))
      continue;
    std::string_view& first = option.note == "jitter" ? found.augmentation : found.other;
    if (first.empty()) first = option.field;
  }
  return found;
}

/// The method that the caller named, or that the other options leave no doubt about.
std::optional<Method> implied_method(TrainOptions options) {
  std::optional<Method> method = options.method;
  for (const OptionDescriptor& option : describe(options)) {
    if (option.method.empty() || option.value() == OptionValue{}) continue;
    const std::optional<Method> own = value_in(kMethodNames, option.method);
    require_option(!method || method == own, "`{}` belongs to `method={}`", option.field,
                   option.method);
    method = own;
  }
  if (method) return method;
  if (options.boost.algorithm == Boosting::kWald) return Method::kWaldBoost;
  if (options.format != ModelFormat::kJson || needs_whole_stages(options.boost.algorithm))
    return Method::kViolaJones;
  return std::nullopt;
}

/// Empty if nothing asks for one.
std::string why_haar(const TrainingData& data, const TrainOptions& options,
                     std::string_view option) {
  if (options.method == Method::kBootstrap) return {};
  if (options.format != ModelFormat::kJson) return "the output is for OpenCV";
  if (options.method || options.custom_learner)
    option = options.method ? "method" : "custom_learner";
  if (!option.empty()) return fmt::format("a colour model has no `{}`", option);
  return are_crops(data) ? "the positives are crops" : "";
}

/// A tiny picture, one that is nearly all one box, or a sheet of tiles that has no gaps.
bool is_crop(const std::vector<Rect>& objects, Size picture) {
  constexpr double kCovered = 0.85;
  constexpr int kLeastSceneSide = 96;
  if (std::max(picture.width, picture.height) < kLeastSceneSide) return true;
  std::int64_t covered = 0;
  for (const Rect& box : objects) {
    const Size tile = objects.front().size();
    if (objects.size() > 1 &&
        (box.size() != tile || box.x % tile.width != 0 || box.y % tile.height != 0))
      return false;
    covered += intersect(box, {0, 0, picture.width, picture.height}).area();
  }
  return static_cast<double>(covered) >= kCovered * static_cast<double>(picture.area());
}

}  // namespace

bool are_crops(const TrainingData& data) {
  constexpr std::size_t kSampled = 32;
  std::vector<const Scene*> scenes;
  for (const Scene& scene : data.positives) {
    if (!scene.annotations.empty()) scenes.push_back(&scene);
  }
  std::size_t read = 0;
  std::size_t crops = 0;
  for (std::size_t i = 0; i < scenes.size(); i += (scenes.size() + kSampled - 1) / kSampled) {
    try {
      const Size size = scenes[i]->size(data.read);
      crops += is_crop(scenes[i]->objects(size), size) ? 1 : 0;
      ++read;
    } catch (const Error&) {
      continue;  // The corpus reports every such fault at once.
    }
  }
  return read > 0 && 4 * crops >= 3 * read;
}

TrainPlan plan_training(const TrainingData& data, const TrainOptions& options) {
  TrainPlan plan{.given = options};
  describe(plan.given).check();
  const std::optional<Method> method = implied_method(options);
  const auto [augmentation, other] = integral_options_in(options);
  if (!options.features) plan.reason = why_haar(data, options, other);
  plan.features =
      options.features.value_or(plan.reason.empty() ? FeatureType::kChannels : FeatureType::kHaar);
  const bool channels = plan.features == FeatureType::kChannels;
  require_option(!channels || options.format == ModelFormat::kJson,
                 "OpenCV's XML cannot hold channel features; train with `features=haar` or "
                 "`features=lbp`, or name a .json output");
  require_option(plan.features != FeatureType::kLbp || options.format != ModelFormat::kOpenCvOld,
                 "OpenCV's old layout cannot hold LBP features; use its new layout, or train with "
                 "`features=haar`, or name a .json output");
  plan.method = method.value_or(channels ? Method::kBootstrap : Method::kWaldBoost);
  require_option(channels == (plan.method == Method::kBootstrap),
                 "`method={}`, which these options ask for, cannot train `features={}`",
                 name_in(kMethodNames, plan.method), name_in(kFamilyNames, plan.features));
  require_option(!channels || (other.empty() && augmentation.empty()),
                 "`{}` means nothing to a colour model; leave it out, or give `features=haar`",
                 other.empty() ? augmentation : other);
  return plan;
}

}  // namespace haarvest
