#include "train/integral/run_log.h"

#include <algorithm>

#include "model/provenance.h"
#include "train/integral/convert.h"

namespace haarvest {

void RunLog::report(TrainState& state, std::size_t positive_count, std::size_t negative_count) {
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
  monitor_.report(state.reports.back(), [&] { return model_of(state, kUnfinished); });
}

void RunLog::end_step(TrainState& state) {
  ++state.step;
  checkpoints_.offer([&] { return format_state(state); });
}

Cascade model_of(const TrainState& state, const std::string& stopped) {
  IntegralCascade cascade = state.cascade;
  // A prefix stage that is still open takes the ordinary threshold.
  if (cascade.stages.back().threshold == kOpenStage) cascade.stages.back().threshold = 0;
  drop_unused_features(cascade);
  ModelInfo info = state.info;
  note(info.provenance, "validation_hit_rate", fmt::format("{:.4f}", state.hit_rate));
  note(info.provenance, "window_false_alarm_rate", fmt::format("{:.2g}", state.mining.acceptance));
  note(info.provenance, kStoppedNote, stopped);
  return Cascade(std::move(cascade), std::move(info));
}

}  // namespace haarvest
