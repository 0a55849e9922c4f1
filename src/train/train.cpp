#include "haarvest/train.h"

#include <algorithm>

#include "base/bytes.h"
#include "base/errors.h"
#include "base/parallel.h"
#include "model/provenance.h"
#include "model_io/cascade_json.h"
#include "train/advice.h"
#include "train/builders.h"
#include "train/default_threshold.h"

namespace haarvest {
namespace {

/// What a run builds on, if not on nothing.
struct Basis {
  const CascadeData* stages = nullptr;    ///< To be added to.
  const CascadeData* sequence = nullptr;  ///< To be cut again.
};

void take_up(Session& session, const Basis& basis) {
  TrainState& state = session.state;
  const TrainOptions& options = session.options;
  if (basis.sequence != nullptr) {
    for (const auto& [name, value] : basis.sequence->provenance) {
      if (name == "boost" || name == "learner" || name == "shapes")
        note(state.cascade.provenance, name, value);
    }
    note(state.cascade.provenance, "cut_from",
         fmt::format("{:08x}", checksum(format_cascade_json(*basis.sequence))));
  }
  std::optional<TrainState> saved = options.resume ? load_state(options.checkpoint) : std::nullopt;
  const std::string changed =
      saved ? differences(saved->cascade.provenance, state.cascade.provenance) : "";
  if (basis.stages != nullptr) {
    // The given stages rule. A checkpoint only helps if it is theirs, a stage behind at most.
    const auto behind =
        saved ? std::ssize(basis.stages->stages) - std::ssize(saved->cascade.stages) : -1;
    if (!changed.empty() || behind < 0 || behind > 1) saved.reset();
  } else if (!changed.empty()) {
    fail("{}: belongs to another run: {}. Restore that, or leave --resume out to start afresh",
         options.checkpoint.string(), changed);
  }
  if (saved) {
    state = std::move(*saved);
    session.watch.note(
        fmt::format("Resuming after {}.", counted(state.cascade.weak_count(), "learner")));
  } else if (basis.stages != nullptr) {
    state.cascade.features = basis.stages->features;
    state.cascade.stages = basis.stages->stages;
    state.step = static_cast<int>(state.cascade.stages.size());
    state.reports.push_back({.number = state.step, .total_learners = state.cascade.weak_count()});
  }
}

TrainResult run(Session& session, const Basis& basis) {
  TrainResult result;
  try {
    result.stop = session.options.method == Method::kViolaJones
                      ? build_viola_jones(session)
                      : build_sequence(session, basis.sequence);
  } catch (const Interrupted& interrupted) {
    if (session.state.cascade.stages.empty()) throw;
    result.stop = interrupted.reason;
  }
  if (session.state.cascade.stages.empty()) fail_without_stage(result.stop, session);
  CascadeData model = session.model(explain(result.stop, session));
  try {
    session.watch.begin_finishing();
    // Made as OpenCV's trainer makes them, with nothing held out, it takes their threshold too.
    const bool like_opencv =
        session.options.format != ModelFormat::kJson && session.options.validation_share == 0;
    if (result.stop != StopReason::kCancelled && !like_opencv) {
      model.min_score = default_threshold(session, Cascade(model));
    }
  } catch (const Interrupted& interrupted) {
    if (interrupted.reason == StopReason::kCancelled) result.stop = interrupted.reason;
  }
  result.explanation = explain(result.stop, session);
  note(model.provenance, kStoppedNote, result.explanation);
  result.cascade.emplace(std::move(model));
  result.advice = advise(result.stop, session);
  result.stages = session.state.reports;
  result.seconds = session.watch.seconds();
  return result;
}

TrainResult train_from(const Basis& basis, const TrainingData& data, const TrainOptions& options,
                       const TrainCallbacks& callbacks) {
  TrainResult result{.stop = StopReason::kCancelled, .explanation = kUnfinished};
  with_threads(options.threads, [&] {
    try {
      Session session(data, options, callbacks);
      take_up(session, basis);
      result = run(session, basis);
    } catch (const Interrupted& interrupted) {
      if (interrupted.reason == StopReason::kCancelled) return;
      fail("the time limit of {} s ran out before the first stage; allow more",
           options.time_limit_seconds);
    }
  });
  return result;
}

void adopt(const CascadeData& model, Method method, TrainOptions& options) {
  if (model.has_stage_tree()) fail("a stage tree cannot be trained further");
  options.method = method;
  options.window = model.window;
  options.features = model.feature_type;
  options.min_deviation = model.min_deviation;
}

}  // namespace

TrainResult train(const TrainingData& data, const TrainOptions& options,
                  const TrainCallbacks& callbacks) {
  return train_from({}, data, options, callbacks);
}

TrainResult train_on(const Cascade& start, const TrainingData& data, TrainOptions options,
                     const TrainCallbacks& callbacks) {
  adopt(*start, Method::kViolaJones, options);
  return train_from({.stages = &*start}, data, options, callbacks);
}

TrainResult recut(const Cascade& trained, const TrainingData& data, TrainOptions options,
                  const TrainCallbacks& callbacks) {
  if (std::any_of(trained->stages.begin() + 1, trained->stages.end(),
                  [](const Stage& s) { return s.restart; })) {
    fail(
        "the model's stages were boosted separately, so there is no one sequence to cut; train "
        "with --method "
        "prefix or waldboost");
  }
  adopt(*trained, Method::kPrefix, options);
  options.learners = trained->weak_count();
  return train_from({.sequence = &*trained}, data, options, callbacks);
}

}  // namespace haarvest
