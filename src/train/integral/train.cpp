#include "train/integral/train.h"

#include <algorithm>

#include "base/bytes.h"
#include "base/errors.h"
#include "base/text.h"
#include "model/branch.h"
#include "model/provenance.h"
#include "model_io/cascade_json.h"
#include "train/integral/advice.h"
#include "train/integral/assessment.h"
#include "train/integral/builders.h"
#include "train/judge/advice.h"
#include "train/run.h"

namespace haarvest {
namespace {

/// What a run builds on, if not on nothing.
struct Basis {
  const Cascade* stages = nullptr;    ///< To be added to.
  const Cascade* sequence = nullptr;  ///< To be cut again.
};

/// The learners are the sequence's own, and so is all that says what they are and how they were
/// made. The samples that the new cuts are set on go under names of their own.
void inherit_from(const Cascade& sequence, TrainState& state) {
  state.cascade.extent = sequence.integral()->extent;
  state.info.classes = sequence->classes;
  Provenance& notes = state.info.provenance;
  const Provenance cutting = std::exchange(notes, sequence->provenance);
  std::erase_if(notes, [](const auto& entry) {
    // These tell of the old thresholds.
    constexpr std::array kOutdated{"miss_rate", "recalibrated", "validation_hit_rate",
                                   "window_false_alarm_rate", kStoppedNote};
    return std::count(kOutdated.begin(), kOutdated.end(), entry.first) > 0;
  });
  for (const char* name : {"method", "for_opencv", "psi"})
    note(notes, name, note_of(cutting, name));
  note(notes, "cut_from", fmt::format("{:08x}", checksum(format_cascade_json(sequence))));
  for (const std::string name :
       {"target_false_alarm_rate", "mirror", "jitter", "validation_share", "positive_samples",
        "negative_samples", "mining_effort", "seed", "positives", "backgrounds"}) {
    note(notes, "cut_" + name, note_of(cutting, name));
  }
}

TrainState starting_state(TrainState state, const Basis& basis, const TrainOptions& options,
                          const ProgressMonitor& monitor) {
  if (basis.sequence != nullptr) inherit_from(*basis.sequence, state);
  std::optional<TrainState> saved = options.resume ? load_state(options.checkpoint) : std::nullopt;
  if (saved && basis.stages != nullptr) {
    // The given stages rule. A checkpoint only helps if it is theirs, a stage behind at most.
    const auto behind =
        std::ssize(basis.stages->integral()->stages) - std::ssize(saved->cascade.stages);
    if (!differences(saved->info.provenance, state.info.provenance).empty() || behind < 0 ||
        behind > 1)
      saved.reset();
  }
  if (saved) {
    require_same_run(options.checkpoint, saved->info.provenance, state.info.provenance);
    monitor.note(
        fmt::format("Resuming after {}.", counted(saved->cascade.weak_count(), "learner")));
    return std::move(*saved);
  }
  if (basis.stages == nullptr) {
    if (options.resume)
      monitor.note("There is no checkpoint to resume from, so this starts afresh.");
    return state;
  }
  const IntegralCascade& given = *basis.stages->integral();
  if (!given.extent.empty()) state.cascade.extent = given.extent;
  state.info.classes = (*basis.stages)->classes;
  state.cascade.features = given.features;
  state.cascade.stages = given.stages;
  state.cascade.coarse_stages = given.coarse_stages;
  state.step = static_cast<int>(state.cascade.stages.size());
  state.reports.push_back({.number = state.step, .total_learners = state.cascade.weak_count()});
  return state;
}

StopReason grow(const BuildContext& context, TrainState& state, const Basis& basis) {
  try {
    return context.plan.method == Method::kViolaJones
               ? build_viola_jones(context, state)
               : build_sequence(context, state,
                                basis.sequence != nullptr ? basis.sequence->integral() : nullptr);
  } catch (const Interrupted& interrupted) {
    if (state.cascade.stages.empty()) throw;
    context.log.flush();
    return interrupted.reason;
  }
}

TrainResult finish(const BuildContext& context, const Corpus& corpus, const TrainOptions& options,
                   const TrainState& state, StopReason stop) {
  if (state.cascade.stages.empty()) fail_without_stage(stop, state);
  TrainResult result{
      .cascade = model_of(state, kUnfinished), .stop = stop, .stages = state.reports};
  const auto unless_stopped = [&](const auto& work) {
    try {
      if (result.stop != StopReason::kCancelled) work();
    } catch (const Interrupted& interrupted) {
      if (interrupted.reason == StopReason::kCancelled) result.stop = interrupted.reason;
    }
  };
  context.monitor.begin_finishing();
  // Made as OpenCV's trainer makes them, with nothing held out, it takes their threshold too.
  if (!context.plan.for_opencv || context.plan.validation_share > 0)
    unless_stopped([&] { assess(context, corpus, state.mining.acceptance, result); });
  if (passes_too_many(context.plan, state.mining.acceptance)) result.quality = Quality::kPoor;
  unless_stopped([&] {
    result.advice = advise(corpus, options, result, context.monitor,
                           cause_in_training(stop, context.plan, state));
    add_advice(stop, state, result.advice);
  });
  result.explanation = explain(result.stop, context, state);
  return result;
}

TrainResult build(const Basis& basis, const TrainingData& data, const TrainPlan& chosen,
                  ProgressMonitor& monitor) {
  TrainOptions gray = chosen.given;
  gray.one_class = true;
  gray.colour = false;
  Corpus corpus(data, gray, monitor, Corpus::Holding::kSingly);
  const CascadePlan plan = plan_cascade(corpus, chosen, monitor);
  // This refuses a hopeless memory budget before anything is decoded.
  const std::size_t room = plan_sample_counts(plan, 0, corpus.bytes_in_hand()).cache_bytes;
  TrainResult result;
  corpus.within_memory(room, [&](std::size_t taken) {
    const SampleSupply supply(corpus, plan, taken, monitor);
    if (data.classes.size() > 1)
      monitor.note(fmt::format("It finds {} as one object, and does not tell them apart.",
                               some_of(data.classes)));
    TrainState state;
    state.cascade = empty_cascade(plan, supply, monitor, state.info.provenance);
    state = starting_state(std::move(state), basis, chosen.given, monitor);
    RunLog log(chosen.given, monitor);
    const BuildContext context{plan, supply, monitor, log};
    const StopReason stop = grow(context, state, basis);
    result = finish(context, corpus, chosen.given, state, stop);
  });
  return result;
}

TrainResult build_on(const Basis& basis, Method method, const TrainingData& data,
                     TrainOptions options, const TrainCallbacks& callbacks) {
  const IntegralCascade& model =
      *(basis.stages != nullptr ? basis.stages : basis.sequence)->integral();
  if (model.has_stage_tree()) fail("a stage tree cannot be trained further");
  require_option(options.flash_kilobytes == 0,
                 "`flash_kilobytes` is for a new model, not for one that builds on another");
  options.method = method;
  options.window = model.window;
  options.features = model.feature_type;
  options.min_deviation = model.min_deviation;
  options.miss_rate.reset();
  return run_training(data, options, callbacks,
                      [&](const TrainPlan& plan, ProgressMonitor& monitor) {
                        return build(basis, data, plan, monitor);
                      });
}

}  // namespace

bool needs_whole_stages(Boosting algorithm) {
  return algorithm == Boosting::kLogit || algorithm == Boosting::kFloat ||
         algorithm == Boosting::kTcacu;
}

TrainResult train_integral_cascade(const TrainingData& data, const TrainPlan& plan,
                                   ProgressMonitor& monitor) {
  return build({}, data, plan, monitor);
}

TrainResult train_on(const Cascade& start, const TrainingData& data, TrainOptions options,
                     const TrainCallbacks& callbacks) {
  require_integral(start, "Viola-Jones stages cannot be added to a model of");
  options.psi.reset();
  return build_on({.stages = &start}, Method::kViolaJones, data, std::move(options), callbacks);
}

TrainResult recut(const Cascade& trained, const TrainingData& data, TrainOptions options,
                  const TrainCallbacks& callbacks) {
  const std::vector<Stage>& stages =
      require_integral(trained, "there is no cutting into prefix stages for").stages;
  if (std::any_of(stages.begin() + 1, stages.end(), [](const Stage& s) { return s.restart; })) {
    fail(
        "the model's stages were boosted separately, so there is no one sequence to cut; train "
        "with `method=prefix` or `method=waldboost`");
  }
  options.learners = trained.weak_count();
  options.boost = {};  // Nothing is boosted.
  return build_on({.sequence = &trained}, Method::kPrefix, data, std::move(options), callbacks);
}

}  // namespace haarvest
