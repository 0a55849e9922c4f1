#include "train/integral/advice.h"

#include <algorithm>
#include <cmath>

#include "base/errors.h"
#include "model/provenance.h"
#include "propose/integral/family.h"
#include "train/integral/assessment.h"

namespace haarvest {
namespace {

std::string one_in(double share) {
  const double windows = std::min(1 / share, 1e15);
  const double unit = std::pow(10, std::max(std::floor(std::log10(windows)) - 1, 0.0));
  return "1 in " + counted(static_cast<std::uint64_t>(std::round(windows / unit) * unit),
                           "background window");
}

}  // namespace

std::string cause_in_training(StopReason stop, const CascadePlan& plan, const TrainState& state) {
  // A cascade that is learning well has lost fewer of the held-out windows than this.
  constexpr double kLearningWell = 0.75;
  const std::string rate = one_in(state.mining.acceptance);
  if (stop == StopReason::kInseparable) {
    return "The likeliest cause is objects without a box in the backgrounds, or wrong boxes. To "
           "see where: haarvest eval MODEL SET --report report.html";
  }
  if (passes_too_many(plan, state.mining.acceptance) && state.hit_rate >= kLearningWell) {
    const std::string start = fmt::format("about {} passes, and a photograph has a million", rate);
    if (stop == StopReason::kOutOfNegatives) {
      return fmt::format(
          "The likeliest cause is too little background: {}. Run the same command with more "
          "`data.negatives`, or a greater `mining_effort`.",
          start);
    }
    const bool staged = plan.method == Method::kViolaJones;
    return fmt::format(
        "The likeliest cause is that it is too short: {}. Run the same command with {}.", start,
        stop == StopReason::kTargetReached ? "a lower `target_false_alarm_rate`"
        : staged                           ? "more `stage.stages`"
                                           : "more `learners`");
  }
  return fmt::format(
      "The likeliest cause is that the object varies too much for gray {} features, which suit "
      "rigid patterns such as faces and plates. "
      "With boxes in whole pictures, try: haarvest train --positives SET --features channels -o "
      "MODEL.json",
      traits_of(plan.features).label);
}

std::string explain(StopReason stop, const BuildContext& context, const TrainState& state) {
  const IntegralCascade& cascade = state.cascade;
  const std::string rate = one_in(state.mining.acceptance);
  switch (stop) {
    case StopReason::kTargetReached:
      return fmt::format("it reached its false-alarm target: about {} passes", rate);
    case StopReason::kLongEnough:
      return fmt::format("it has its {}, which about {} passes",
                         context.plan.method == Method::kViolaJones
                             ? counted(cascade.stages.size(), "stage")
                             : counted(cascade.weak_count(), "learner"),
                         rate);
    case StopReason::kOutOfNegatives:
      return fmt::format(
          "the backgrounds have little left that fools it, even mirrored, turned and rescaled: "
          "about {}",
          rate);
    case StopReason::kOutOfPositives: return "no positive passes the stages so far";
    case StopReason::kInseparable:
      return "no further learners tell the remaining negatives from the positives";
    case StopReason::kTimeLimit: return "the time limit was reached";
    case StopReason::kCancelled: break;
  }
  return kUnfinished;
}

void add_advice(StopReason stop, const TrainState& state, std::vector<std::string>& advice) {
  constexpr double kLowHitRate = 0.85;  // Faces, plates and cars keep more than this.
  if (state.hit_rate < kLowHitRate) {
    advice.push_back(
        fmt::format("It keeps {:.0f}% of the validation positives. Boxes drawn more alike, or one "
                    "model for each pose, would keep more.",
                    100 * state.hit_rate));
  }
  advice.emplace_back(
      stop == StopReason::kOutOfNegatives
          ? "More backgrounds would remove more false detections, above all pictures of the places "
            "where it will run."
          : "If it fires on the wrong things, add those pictures to the negatives and train "
            "again.");
}

void fail_without_stage(StopReason stop, const TrainState& state) {
  const float limit = state.cascade.min_deviation;
  if (stop == StopReason::kOutOfNegatives) {
    fail(
        "the backgrounds give no negatives: every window is flat (a deviation of at most {}) or on "
        "an object; "
        "add pictures with more in them",
        limit);
  }
  if (stop == StopReason::kOutOfPositives) {
    fail(
        "every positive is flat: its deviation is at most {} gray levels; check the boxes, or "
        "train a .json model "
        "with a lower `min_deviation`",
        limit);
  }
  fail(
      "no feature tells the positives from the negatives; check that the backgrounds do not show "
      "the object");
}

}  // namespace haarvest
