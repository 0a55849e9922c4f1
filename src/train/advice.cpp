#include "train/advice.h"

#include <cmath>

#include "base/errors.h"
#include "model/provenance.h"

namespace haarvest {
namespace {

std::string one_in(double share) {
  const double windows = std::min(1 / share, 1e15);
  const double unit = std::pow(10, std::max(std::floor(std::log10(windows)) - 1, 0.0));
  return "1 in " + counted(static_cast<std::uint64_t>(std::round(windows / unit) * unit),
                           "background window");
}

}  // namespace

std::string explain(StopReason stop, const Session& session) {
  const CascadeData& cascade = session.state.cascade;
  const std::string rate = one_in(session.state.mining.acceptance);
  switch (stop) {
    case StopReason::kTargetReached:
      return fmt::format("it reached its false-alarm target: about {} passes", rate);
    case StopReason::kLongEnough:
      return fmt::format("it has its {}, which about {} passes",
                         session.options.method == Method::kViolaJones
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

std::vector<std::string> advise(StopReason stop, const Session& session) {
  std::vector<std::string> advice;
  const TrainState& state = session.state;
  if (stop == StopReason::kInseparable) {
    advice.emplace_back(
        "Look for unlabelled objects in the backgrounds and for wrong boxes, or try a larger "
        "window.");
  }
  if (stop == StopReason::kTimeLimit)
    advice.emplace_back("More time would remove more false detections.");
  // Our scores sort out many more passing windows than OpenCV's count of neighbours does.
  const double too_many = session.options.format == ModelFormat::kJson ? 1e-3 : 2e-5;
  if (stop != StopReason::kTimeLimit && stop != StopReason::kOutOfNegatives &&
      state.mining.acceptance > too_many) {
    advice.emplace_back(
        "A photograph has about a million windows, so expect false detections: train a longer "
        "cascade.");
  }
  if (session.positives.picture_count() < 300) {
    advice.push_back(fmt::format(
        "It has seen the object in {} only. More, in other light and poses, would find more.",
        counted(session.positives.picture_count(), "picture")));
  } else if (state.hit_rate < 0.85) {
    advice.push_back(fmt::format(
        "It keeps {:.0f}% of the validation positives. Boxes drawn more alike, or one model "
        "for each pose, would keep more.",
        100 * state.hit_rate));
  }
  advice.emplace_back(
      stop == StopReason::kOutOfNegatives
          ? "More backgrounds would remove more false detections, above all pictures of the places "
            "where it will run."
          : "If it fires on the wrong things, add those pictures to the negatives and train "
            "again.");
  return advice;
}

void fail_without_stage(StopReason stop, const Session& session) {
  const float limit = session.state.cascade.min_deviation;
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
        "with a lower --min-deviation",
        limit);
  }
  fail(
      "no feature tells the positives from the negatives; check that the backgrounds do not show "
      "the object");
}

}  // namespace haarvest
