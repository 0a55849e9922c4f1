#include "train/settings.h"

#include <algorithm>
#include <cmath>

#include "base/errors.h"
#include "base/names.h"
#include "boost/algorithms.h"
#include "boost/learners.h"
#include "feature/pool.h"
#include "model/provenance.h"

namespace haarvest {
namespace {

constexpr int kUsualLearners = 1024;
constexpr double kMegabyte = 1 << 20;
/// The program itself, scan buffers, the feature screen and a batch of backgrounds.
constexpr double kBaseMegabytes = 130;

void check_ranges(const TrainOptions& o) {
  validate(o.boost);
  require_range("the shift jitter", o.jitter.shift, 0, 8);
  require_range("the scale jitter", o.jitter.scale, 0, 0.5);
  require_range("the rotation jitter", o.jitter.rotation, 0, 180);
  require_range("the perspective jitter", o.jitter.perspective, 0, 70);
  require_range("the light jitter", o.jitter.light, 0, 3);
  require_range("the hit rate", o.stage.hit_rate, 0.01, 1);
  require_range("the false-alarm rate", o.stage.false_alarm_rate, 0.0001, 0.99);
  require_range("the count of stages", o.stage.stages, 1, 1000);
  require_range("the count of learners in a stage", o.stage.learners, 1, 100000);
  require_range("the count of learners", o.learners, 0, 100000);
  require_range("psi", o.psi, 0.001, 0.99);
  require_range("the miss rate", o.miss_rate, 0.0001, 0.5);
  require_range("the target false-alarm rate", o.target_false_alarm_rate, 0, 1);
  require_range("the validation share", o.validation_share, 0, 0.5);
  require_range("the count of positive samples", o.positives, 0, 1e7);
  require_range("the count of negative samples", o.negatives, 0, 1e7);
  require_range("the least deviation", o.min_deviation.value_or(0), 0, 100);
  require_range("the mining effort", o.mining_effort, 0.001, 1000);
  require_range("the thread count", o.threads, 0, 4096);
  require_range("the memory budget in MB", o.memory_megabytes, 1, 1e7);
  require_range("the time limit in seconds", o.time_limit_seconds, 0, 1e9);
  if (o.window == Size{}) return;
  require_range("the window's width", o.window.width, 4, kMaxTrainingSide);
  require_range("the window's height", o.window.height, 4, kMaxTrainingSide);
}

void check_for_opencv(const TrainOptions& o) {
  constexpr const char* kOrJson = "or name a .json output";
  require_option(o.method != Method::kWaldBoost,
                 "OpenCV cannot run a WaldBoost cascade; use --method viola-jones, {}", kOrJson);
  require_option(o.learner.kind != Learner::kBins,
                 "OpenCV has no bins as weak classifiers; use --learner stump or tree, {}",
                 kOrJson);
  require_option(o.min_deviation.value_or(kOpenCvMinDeviation) == kOpenCvMinDeviation,
                 "OpenCV's least deviation is always 10; leave --min-deviation out, {}", kOrJson);
  require_option(
      o.format != ModelFormat::kOpenCvOld || o.features == FeatureType::kHaar,
      "OpenCV's old layout cannot hold LBP features; use Haar features or the new layout");
}

double megabytes_for(const TrainOptions& options, const Sizes& sizes, std::size_t held_bytes) {
  const bool tilted = FeaturePool(options.window, options.features, options.haar).has_tilted();
  const double corners =
      (options.window.width + 1.0) * (options.window.height + 1) * (tilted ? 2 : 1);
  // Negatives are held twice while they are sifted or saved, and mining overshoots.
  const auto crops =
      static_cast<double>(sizes.positives + sizes.validation_positives + 4 * sizes.negatives);
  const auto tabled = static_cast<double>(options.method == Method::kViolaJones
                                              ? sizes.positives + sizes.validation_positives +
                                                    sizes.negatives * 5 / 4
                                              : 2 * sizes.working_set);
  const double sample_bytes = crops * (static_cast<double>(options.window.area()) + 250);
  return kBaseMegabytes +
         (static_cast<double>(held_bytes) + sample_bytes + tabled * (4 * corners + 300)) /
             kMegabyte;
}

Sizes sizes_at(const TrainOptions& options, std::size_t objects, double share) {
  const auto scaled = [&](std::size_t count) {
    return static_cast<std::size_t>(static_cast<double>(count) * share);
  };
  const auto chosen = [&](int asked, std::size_t count) {
    return asked > 0 ? static_cast<std::size_t>(asked) : scaled(count);
  };
  Sizes sizes;
  if (options.method == Method::kViolaJones) {
    const std::size_t count = std::clamp<std::size_t>(6 * objects, 3000, 12000);
    sizes = {chosen(options.positives, count), 0, chosen(options.negatives, count)};
    sizes.validation_positives = sizes.positives * 2 / 3;
  } else {
    const std::size_t count = std::clamp<std::size_t>(24 * objects, 16000, 160000);
    sizes = {chosen(options.positives, count), 0,
             chosen(options.negatives, std::min<std::size_t>(count, 40000))};
    sizes.validation_positives = std::min<std::size_t>(sizes.positives / 2, 20000);
    sizes.working_set = scaled(std::clamp<std::size_t>(count / 8, 4000, 10000));
  }
  if (options.validation_share == 0) sizes.validation_positives = 0;
  sizes.learners = options.learners > 0 ? options.learners : kUsualLearners;
  return sizes;
}

}  // namespace

TrainOptions resolve(TrainOptions options) {
  check_ranges(options);
  const bool for_opencv = options.format != ModelFormat::kJson;
  const bool staged = options.stage != StageTargets{};
  if (options.boost.algorithm == Boosting::kWald) {
    options.boost.algorithm = Boosting::kReal;
    options.method = options.method.value_or(Method::kWaldBoost);
  }
  options.method =
      options.method.value_or(for_opencv || staged ? Method::kViolaJones : Method::kWaldBoost);
  const bool viola_jones = options.method == Method::kViolaJones;
  require_option(viola_jones || !staged, "stage targets belong to --method viola-jones");
  require_option(
      !viola_jones || options.learners == 0,
      "Viola-Jones stages have no one sequence; limit them with --stages and --stage-learners");
  const bool binned = !viola_jones && !for_opencv && options.features == FeatureType::kHaar;
  options.learner = resolve(options.learner, {binned ? Learner::kBins : Learner::kStump, 2, 16});
  if (options.learner.kind == Learner::kBins) {
    options.boost.learning_rate = options.boost.learning_rate.value_or(0.4);
    require_option(options.features == FeatureType::kHaar,
                   "LBP codes have no order to put in bins");
    require_option(options.learner.partition == Partition::kEqualWidth,
                   "the scan runs bins of equal width only");
  }
  if (for_opencv) {
    check_for_opencv(options);
    options.min_deviation = kOpenCvMinDeviation;
  }
  return options;
}

Sizes plan_sizes(const TrainOptions& options, std::size_t objects, std::size_t held_bytes) {
  constexpr double kLeastShare = 0.1;
  constexpr double kLeastCacheShare = 0.1;
  const double budget = options.memory_megabytes * (1 - kLeastCacheShare);
  double share = 1;
  Sizes sizes = sizes_at(options, objects, share);
  while (megabytes_for(options, sizes, held_bytes) > budget && share > kLeastShare) {
    share *= 0.9;
    sizes = sizes_at(options, objects, share);
  }
  const double needed = megabytes_for(options, sizes, held_bytes);
  require_option(
      needed <= budget,
      "this run needs about {:.0f} MB, and the budget is {} MB; raise --memory, or use a "
      "smaller window or fewer samples",
      std::ceil(needed / (1 - kLeastCacheShare)), options.memory_megabytes);
  sizes.cache_bytes =
      static_cast<std::size_t>((options.memory_megabytes - needed) * 0.8 * kMegabyte);
  return sizes;
}

Provenance provenance_of(const TrainOptions& o, const Sizes& sizes) {
  Provenance notes;
  note(notes, "method", name_in(kMethodNames, o.method.value_or(Method::kWaldBoost)));
  note(notes, "window", to_text(o.window));
  note(notes, "for_opencv", o.format != ModelFormat::kJson);
  note(notes, "features", name_in(kFeatureTypeNames, o.features));
  if (o.features == FeatureType::kHaar) {
    std::string shapes;
    for (const HaarShape shape : o.haar.shapes)
      shapes += (shapes.empty() ? "" : ",") + name_in(kShapeNames, shape);
    note(notes, "shapes",
         shapes + (o.haar.free_middle ? " with a free middle" : "") +
             (o.haar.opencv_weights ? " with OpenCV weights" : ""));
    note(notes, "min_deviation", o.min_deviation.value_or(kOpenCvMinDeviation));
  }
  note_boosting(notes, o.boost, o.learner);
  if (o.method == Method::kViolaJones) {
    note(notes, "hit_rate", o.stage.hit_rate);
    note(notes, "false_alarm_rate", o.stage.false_alarm_rate);
    note(notes, "most_stages", o.stage.stages);
    note(notes, "most_stage_learners", o.stage.learners);
  } else {
    note(notes, "most_learners", sizes.learners);
    o.method == Method::kPrefix ? note(notes, "psi", o.psi) : note(notes, "miss_rate", o.miss_rate);
    note(notes, "working_set", sizes.working_set);
  }
  note(notes, "target_false_alarm_rate", o.target_false_alarm_rate);
  note(notes, "mirror", o.mirror);
  note(notes, "jitter",
       fmt::format("shift {}, scale {}, rotation {}, perspective {}, light {}", o.jitter.shift,
                   o.jitter.scale, o.jitter.rotation, o.jitter.perspective, o.jitter.light));
  note(notes, "validation_share", o.validation_share);
  note(notes, "positive_samples", sizes.positives);
  note(notes, "negative_samples", sizes.negatives);
  note(notes, "mining_effort", o.mining_effort);
  note(notes, "seed", o.seed);
  return notes;
}

}  // namespace haarvest
