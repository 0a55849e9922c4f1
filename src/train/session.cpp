#include "train/session.h"

#include <cmath>
#include <numeric>

#include "base/errors.h"
#include "base/files.h"
#include "base/names.h"
#include "boost/learners.h"
#include "model/provenance.h"
#include "train/convert.h"

namespace haarvest {
namespace {

constexpr std::size_t kFillers = 1024;

TrainOptions with_window(const TrainingData& data, const TrainOptions& given, Watch& watch) {
  TrainOptions options = resolve(given);
  if (!options.checkpoint.empty()) require_writable(options.checkpoint);
  if (options.window.empty()) options.window = choose_window(object_sizes(data, watch));
  plan_sizes(options, 0, 0);  // Refuses a hopeless memory budget before anything is read.
  return options;
}

std::vector<const Scene*> background_scenes(const TrainingData& data, const Positives& positives) {
  std::vector<const Scene*> scenes;
  scenes.reserve(data.negatives.size());
  for (const Scene& scene : data.negatives) scenes.push_back(&scene);
  for (const std::size_t index : positives.roomy_scenes()) scenes.push_back(&data.positives[index]);
  return scenes;
}

/// OpenCV's limit keeps a model fit for export; one of bins never is, and finds more with half of
/// it. Either gives way if it would cost more than the odd object, even in poorer light.
double choose_min_deviation(const Positives& positives, const TrainOptions& options) {
  const double usual = kOpenCvMinDeviation / (options.learner.kind == Learner::kBins ? 2 : 1);
  const double dim = positives.deviation_quantile(0.02);
  return dim >= 1.5 * usual ? usual : std::max(std::floor(dim) / 2, 0.5);
}

/// Empty unless jitter turns the object's ends right out of the window.
Size extent_for(Size window, const Jitter& jitter) {
  const auto [shorter, longer] = std::minmax(window.width, window.height);
  const auto swing = static_cast<int>(longer * std::sin(radians(std::min(jitter.rotation, 90.0))));
  if (swing <= shorter) return {};
  const int across = std::min(shorter + swing, longer);
  return window.width > window.height ? Size{longer, across} : Size{across, longer};
}

}  // namespace

Session::Session(const TrainingData& data, const TrainOptions& given,
                 const TrainCallbacks& callbacks)
    : watch(callbacks, given.time_limit_seconds),
      options(with_window(data, given, watch)),
      pool(options.window, options.features, options.haar),
      positives(data, options, watch),
      sizes(plan_sizes(options, positives.object_count() * (options.mirror ? 2 : 1),
                       positives.bytes())),
      backgrounds(background_scenes(data, positives), data.read, options, sizes.cache_bytes, watch),
      miner(backgrounds, options),
      learner(make_learner(options.learner)),
      callbacks_(callbacks) {
  if (!options.min_deviation) options.min_deviation = choose_min_deviation(positives, options);
  if (positives.is_endless()) positives.set_fillers(miner.fillers(kFillers));
  state.cascade = {.window = options.window,
                   .feature_type = options.features,
                   .min_deviation = static_cast<float>(*options.min_deviation),
                   .extent = extent_for(options.window, options.jitter),
                   .provenance = provenance_of(options, sizes)};
  Provenance& notes = state.cascade.provenance;
  note(notes, "positives",
       fmt::format("{} in {} (checksum {:08x})", counted(positives.object_count(), "object"),
                   counted(positives.picture_count(), "picture"), positives.checksum()));
  note(notes, "backgrounds",
       fmt::format("{} of {} (checksum {:08x})", counted(backgrounds.count(), "picture"),
                   counted(backgrounds.pixels(), "pixel"), backgrounds.checksum()));
  describe();
}

void Session::describe() const {
  watch.note(fmt::format(
      "Training a {} {} cascade on {} in {}, against {} ({:.3g} megapixels).",
      to_text(options.window), name_in(kMethodNames, options.method.value_or(Method::kWaldBoost)),
      counted(positives.object_count(), "object"), counted(positives.picture_count(), "picture"),
      counted(backgrounds.count(), "background"), static_cast<double>(backgrounds.pixels()) / 1e6));
  if (const std::size_t scenes = positives.roomy_scenes().size();
      scenes > 0 && options.scene_negatives) {
    watch.note(fmt::format(
        "The unlabelled parts of {} count as background, so every object in them needs a box.",
        counted(scenes, "annotated picture")));
  }
  if (options.features != FeatureType::kHaar) return;
  if (positives.deviation_quantile(0.5) <= state.cascade.min_deviation) {
    fail(
        "most of the objects count as flat: their deviation is at most {} gray levels. Check the "
        "boxes, or train a .json model, which lowers that limit to suit them",
        state.cascade.min_deviation);
  }
  if (positives.deviation_quantile(0.1) <= state.cascade.min_deviation) {
    watch.note(fmt::format(
        "Over a tenth of the objects have a deviation of at most {}, and count as flat. A "
        ".json model can lower that limit.",
        state.cascade.min_deviation));
  }
}

Random Session::random(std::uint64_t purpose, std::uint64_t number) const {
  return Random(options.seed).fork(100 + purpose).fork(number);
}

void Session::report(std::size_t positive_count, std::size_t negative_count) {
  const StageReport last = state.reports.empty() ? StageReport{} : state.reports.back();
  const int learners = state.cascade.weak_count();
  state.reports.push_back({.number = last.number + 1,
                           .learners = learners - last.total_learners,
                           .total_learners = learners,
                           .hit_rate = std::min(state.hit_rate / last.overall_hit_rate, 1.0),
                           .false_alarm_rate = state.unreported_pass_rate,
                           .overall_hit_rate = state.hit_rate,
                           .overall_false_alarm_rate = state.mining.acceptance,
                           .positives = static_cast<int>(positive_count),
                           .negatives = static_cast<int>(negative_count),
                           .seconds = since_report_.lap()});
  state.unreported_pass_rate = 1;
  if (callbacks_.stage) callbacks_.stage(state.reports.back(), Cascade(model(kUnfinished)));
}

void Session::end_step() {
  ++state.step;
  if (options.checkpoint.empty() ||
      (since_checkpoint_ && since_checkpoint_->seconds() < options.checkpoint_seconds)) {
    return;
  }
  save_state(state, options.checkpoint);
  since_checkpoint_.emplace();
}

CascadeData Session::model(const std::string& stopped) const {
  CascadeData cascade = state.cascade;
  // A prefix stage that is still open takes the ordinary threshold.
  if (cascade.stages.back().threshold == kOpenStage) cascade.stages.back().threshold = 0;
  drop_unused_features(cascade);
  note(cascade.provenance, "validation_hit_rate", fmt::format("{:.4f}", state.hit_rate));
  note(cascade.provenance, "window_false_alarm_rate",
       fmt::format("{:.2g}", state.mining.acceptance));
  note(cascade.provenance, kStoppedNote, stopped);
  return cascade;
}

Problem balanced_problem(const FeatureSource& features, const std::vector<double>& positive_weights,
                         const std::vector<double>& negative_weights) {
  Problem problem{.features = &features};
  for (const std::vector<double>* weights : {&positive_weights, &negative_weights}) {
    const double total = std::accumulate(weights->begin(), weights->end(), 0.0);
    for (const double weight : *weights) {
      problem.labels.push_back(weights == &positive_weights ? 1 : -1);
      problem.priors.push_back(weight / total / 2);
    }
  }
  return problem;
}

}  // namespace haarvest
