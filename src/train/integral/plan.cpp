#include "train/integral/plan.h"

#include <algorithm>

#include "base/errors.h"
#include "boost/learners.h"
#include "model/provenance.h"
#include "options/words.h"
#include "propose/integral/family.h"
#include "train/integral/flash_budget.h"
#include "train/integral/positives.h"
#include "train/integral/train.h"
#include "train/options.h"

namespace haarvest {
namespace {

/// Late learners run on few windows, so a long sequence costs training time but little scan time.
constexpr int kUsualLearners = 1024;
/// The most that the scan looks up without a gather, on AVX2.
constexpr int kUsualBins = 16;
constexpr int kUsualDepth = 2;
/// Sixteen outputs fit a working set more closely than its pool bears out; shorter steps allow for
/// that.
constexpr double kBinsLearningRate = 0.4;

void check_for_opencv(const TrainOptions& o) {
  constexpr const char* kOrJson = "or name a .json output";
  require_option(o.method != Method::kWaldBoost,
                 "OpenCV cannot run a WaldBoost cascade; use `method=viola-jones`, {}", kOrJson);
  require_option(o.learner.kind != Learner::kBins,
                 "OpenCV has no bins as weak classifiers; use `learner.kind=stump` or trees, {}",
                 kOrJson);
  require_option(o.min_deviation.value_or(kOpenCvMinDeviation) == kOpenCvMinDeviation,
                 "OpenCV's least deviation is always 10; leave `min_deviation` out, {}", kOrJson);
}

void fill_in_learner(TrainOptions& o, const IntegralTraits& traits) {
  if (o.boost.algorithm == Boosting::kWald) o.boost.algorithm = Boosting::kReal;
  const bool binned = o.method != Method::kViolaJones && o.format == ModelFormat::kJson &&
                      !traits.categorical() && !o.custom_learner;
  o.learner =
      resolve(o.learner, {binned ? Learner::kBins : Learner::kStump, kUsualDepth, kUsualBins});
  if (o.learner.kind != Learner::kBins) return;
  o.boost.learning_rate = o.boost.learning_rate.value_or(kBinsLearningRate);
  require_option(!traits.categorical(), "{} codes have no order to put in bins", traits.label);
  require_option(o.learner.partition == Partition::kEqualWidth,
                 "the scan runs bins of equal width only");
}

/// In the order of version 1 files.
Provenance provenance_of(TrainOptions o, const IntegralTraits& traits) {
  const OptionList list = describe(o);
  Provenance notes;
  note_options(notes, list, {"method", "window"});
  note(notes, "for_opencv", o.format != ModelFormat::kJson);
  note_options(notes, list, {"features"});
  if (traits.weighted) note_options(notes, list, {"shapes"});
  if (traits.normalised) note_options(notes, list, {"min_deviation"});
  note_boosting(notes, list, o.boost, o.learner);
  if (o.custom_learner) note(notes, "learner", "custom");
  if (o.method == Method::kViolaJones) {
    note_options(notes, list,
                 {"hit_rate", "false_alarm_rate", "most_stages", "most_stage_learners"});
  } else {
    note_options(
        notes, list,
        {"most_learners", o.method == Method::kPrefix ? "psi" : "miss_rate", "working_set"});
  }
  if (o.flash_kilobytes > 0) note_options(notes, list, {"flash"});
  // Whether scenes give negatives shows in the note on the backgrounds.
  note_options(notes, list,
               {"target_false_alarm_rate", "mirror", "jitter", "validation_share",
                "positive_samples", "negative_samples", "mining_effort", "seed"});
  return notes;
}

std::optional<std::size_t> if_given(int count) {
  return count > 0 ? std::optional<std::size_t>(count) : std::nullopt;
}

}  // namespace

CascadePlan plan_cascade(const Corpus& corpus, const TrainPlan& plan, ProgressMonitor& monitor) {
  const IntegralTraits& traits = traits_of(plan.features);
  TrainOptions o = plan.given;
  o.method = plan.method;
  o.features = plan.features;
  require_option(plan.method != Method::kViolaJones || o.learners == 0,
                 "Viola-Jones stages have no one sequence; limit them with `stage.stages` and "
                 "`stage.learners`");
  require_option(plan.method == Method::kViolaJones || !needs_whole_stages(o.boost.algorithm),
                 "`boost.algorithm={}` needs stages that are boosted whole, and {} sets its "
                 "thresholds as it goes; use `method=viola-jones`, or another algorithm",
                 name_in(kBoostingNames, o.boost.algorithm), name_in(kMethodNames, plan.method));
  if (o.learners == 0) o.learners = kUsualLearners;
  fill_in_learner(o, traits);
  describe(o).fill_in_usual();
  const bool for_opencv = o.format != ModelFormat::kJson;
  if (for_opencv) {
    check_for_opencv(o);
    o.min_deviation = kOpenCvMinDeviation;
  }
  if (o.window.empty()) o.window = choose_window(object_sizes(corpus));
  const int room = o.flash_kilobytes > 0 ? learners_within_flash(o) : INT_MAX;
  if (o.flash_kilobytes > 0) {
    monitor.note(fmt::format("{} KB of flash have room for {}.", o.flash_kilobytes,
                             counted(room, "learner")));
  }
  o.learners = std::min(o.learners, room);
  return {.method = plan.method,
          .features = plan.features,
          .window = o.window,
          .for_opencv = for_opencv,
          .haar = o.haar,
          .boost = o.boost,
          .learner = o.custom_learner ? o.custom_learner : make_learner(o.learner),
          .has_bins = o.learner.kind == Learner::kBins,
          .stage = {*o.stage.hit_rate, *o.stage.false_alarm_rate, *o.stage.stages,
                    *o.stage.learners, room},
          .learners = o.learners,
          .psi = *o.psi,
          .miss_rate = *o.miss_rate,
          .miss_rate_was_given = plan.given.miss_rate.has_value(),
          .target_false_alarm_rate = o.target_false_alarm_rate,
          .mirror = o.mirror.value_or(false),
          .jitter = o.jitter,
          .validation_share = o.validation_share,
          .scene_negatives = o.scene_negatives,
          .mining_effort = o.mining_effort,
          .seed = o.seed,
          .memory_megabytes = o.memory_megabytes,
          .positives = if_given(o.positives),
          .negatives = if_given(o.negatives),
          .min_deviation = o.min_deviation,
          .provenance = provenance_of(o, traits)};
}

}  // namespace haarvest
