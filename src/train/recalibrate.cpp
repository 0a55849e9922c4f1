#include <algorithm>
#include <cmath>

#include "base/errors.h"
#include "haarvest/train.h"
#include "model/branch.h"
#include "model/provenance.h"
#include "train/options.h"

namespace haarvest {
namespace {

/// Each scans all the scenes. Ten halvings place the thresholds within 0.002 spreads.
constexpr int kMostAttempts = 12;
/// In spreads, like the next two. Beyond it, hardly an object passes.
constexpr double kStrictest = 2;
/// The steps grow, since small ones matter most near the trained thresholds.
constexpr std::array kStricterSteps{0.05, 0.1, 0.2, 0.3, 0.5};
constexpr std::array kLaxerSteps{-0.05, -0.1, -0.2, -0.3, -0.5, -0.8};

class Calibrator {
 public:
  Calibrator(const Cascade& cascade, const std::vector<Scene>& scenes, const PictureReader& read,
             const RecalibrateOptions& options, const ProgressCallback& progress)
      : cascade_(cascade), scenes_(scenes), read_(read), options_(options), progress_(progress) {}

  Recalibration run() {
    const Attempt original = attempt(0);
    if (original.evaluation.objects.empty()) fail("the scenes hold no objects to recalibrate on");
    Attempt best =
        options_.weak_per_window ? fast_enough(original) : cleanest_with_recall(original);
    const Evaluation& reached = best.evaluation;
    const std::optional<OperatingPoint> point =
        options_.recall ? point_with_recall(reached)
                        : reached.at_false_detections(
                              original.evaluation.at_score(cascade_->min_score).false_detections);
    if (!point || point->found == 0) {
      fail(
          "that cannot be met on these scenes: at {:.1f} weak classifiers a window the model finds "
          "at most {:.1f}%; "
          "ask for less, or train on more positives",
          reached.counts.weak_per_window(), 100 * reached.recall(reached.at_score(0)));
    }
    ModelInfo model = *cascade_;
    model.min_score = static_cast<float>(halfway_to_next(reached, *point));
    note(model.provenance, "recalibrated",
         fmt::format("by {:+.3f} spreads on {}", best.strictness,
                     counted(reached.objects.size(), "object")));
    best.evaluation.threshold = model.min_score;
    return {Cascade(stricter(cascade_, best.strictness).branches(), std::move(model)),
            original.evaluation, std::move(best.evaluation)};
  }

 private:
  struct Attempt {
    double strictness = 0;
    Evaluation evaluation;
  };

  Attempt attempt(double strictness) {
    const auto on_scene = [&](std::size_t done, std::size_t total) {
      if (progress_ && !progress_(attempts_ * total + done, kMostAttempts * total))
        fail("recalibration was cancelled");
      return true;
    };
    Evaluation evaluation = evaluate(Detector(stricter(cascade_, strictness)), scenes_, read_,
                                     {options_.detect}, on_scene);
    fail_if_any(evaluation.problems);
    ++attempts_;
    return {strictness, std::move(evaluation)};
  }

  std::optional<OperatingPoint> point_with_recall(const Evaluation& evaluation) const {
    for (const OperatingPoint& point : evaluation.curve) {
      if (evaluation.recall(point) >= options_.recall.value_or(0) - 1e-12) return point;
    }
    return std::nullopt;
  }

  static double halfway_to_next(const Evaluation& evaluation, const OperatingPoint& point) {
    const auto next = std::find_if(
        evaluation.curve.begin(), evaluation.curve.end(),
        [&](const OperatingPoint& other) { return other.min_score < point.min_score; });
    return (point.min_score + (next == evaluation.curve.end() ? 0 : next->min_score)) / 2;
  }

  /// The least strict model that is fast enough. One that already is stays as it is.
  Attempt fast_enough(const Attempt& original) {
    const double wanted = options_.weak_per_window.value_or(0);
    const auto is_fast = [&](const Attempt& t) {
      return t.evaluation.counts.weak_per_window() <= wanted;
    };
    if (is_fast(original)) return original;
    Attempt fast = attempt(kStrictest);
    if (!is_fast(fast)) {
      fail("this model needs at least {:.1f} weak classifiers a window",
           fast.evaluation.counts.weak_per_window());
    }
    for (double slow = 0; attempts_ < kMostAttempts;) {
      Attempt middle = attempt((slow + fast.strictness) / 2);
      if (is_fast(middle)) {
        fast = std::move(middle);
      } else {
        slow = middle.strictness;
      }
    }
    return fast;
  }

  /// Of a range of strictnesses that reach the recall, the one with the fewest false detections; on
  /// a tie the fastest. If none does, the one that finds most.
  Attempt cleanest_with_recall(const Attempt& original) {
    const auto cost = [&](const Attempt& t) {
      const auto point = point_with_recall(t.evaluation);
      return point ? std::pair(0, point->false_detections)
                   : std::pair(1, -t.evaluation.at_score(0).found);
    };
    Attempt best = original;
    if (pyramid_of(cascade_) != nullptr) return best;  // It has only its threshold.
    // The heads of deep channels overrule the trees, so other thresholds for those gain nothing.
    if (deep_channels_of(cascade_) != nullptr && point_with_recall(best.evaluation)) return best;
    for (const double strictness : kStricterSteps) {
      Attempt stricter = attempt(strictness);
      if (!point_with_recall(stricter.evaluation)) break;
      if (cost(stricter) <= cost(best)) best = std::move(stricter);
    }
    for (const double strictness : kLaxerSteps) {
      if (cost(best) == std::pair(0, 0)) break;
      Attempt laxer = attempt(strictness);
      if (cost(laxer) < cost(best)) {
        best = std::move(laxer);
      } else if (point_with_recall(best.evaluation)) {
        break;
      }
    }
    return best;
  }

  const Cascade& cascade_;
  const std::vector<Scene>& scenes_;
  const PictureReader& read_;
  const RecalibrateOptions& options_;
  const ProgressCallback& progress_;
  std::size_t attempts_ = 0;
};

}  // namespace

Recalibration recalibrate(const Cascade& cascade, const std::vector<Scene>& scenes,
                          const PictureReader& read, const RecalibrateOptions& options,
                          const ProgressCallback& progress) {
  require_option(options.recall || options.weak_per_window,
                 "say what is wanted: `recall`, `weak_per_window` or both");
  require_option(!options.weak_per_window || pyramid_of(cascade) == nullptr,
                 "this model has no weak classifiers to spare; give `recall` alone");
  RecalibrateOptions checked = options;
  describe(checked).check();
  return Calibrator(cascade, scenes, read, options, progress).run();
}

}  // namespace haarvest
