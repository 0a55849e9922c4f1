#include "train/integral/default_threshold.h"

#include <algorithm>
#include <cmath>

#include "haarvest/detect.h"

namespace haarvest {
namespace {

/// About one 640x480 photograph in sixty.
constexpr double kPixelsPerFalseDetection = 20e6;
/// Enough to see four of those.
constexpr double kMostCheckedPixels = 4 * kPixelsPerFalseDetection;
/// A weak cascade fires all over, and a few pictures say as much as many: those with about so many
/// passing windows, or the least.
constexpr double kEnoughWindows = 2000;
constexpr double kLeastCheckedPixels = 1e6;
/// Enough to know their median within a few percent.
constexpr std::size_t kCheckedObjects = 400;

/// So that levels on both sides of an object's size see it.
constexpr double kUsualZoom = 1.5;

/// The best score on each of some held-out objects; 0 where there is no detection.
std::vector<double> object_scores(const BuildContext& context, const Detector& detector,
                                  double zoom) {
  std::vector<const Patch*> patches = context.supply.positives().patches(true);
  patches.resize(std::min(patches.size(), kCheckedObjects));
  const Size window = context.plan.window;
  const Size size{window.width * 5 / 2, window.height * 5 / 2};
  const Size object{static_cast<int>(window.width * zoom), static_cast<int>(window.height * zoom)};
  const Rect box{(size.width - object.width) / 2, (size.height - object.height) / 2, object.width,
                 object.height};
  std::vector<double> scores(patches.size());
  context.monitor.for_each(
      patches.size(), 100, "choosing the default threshold", [&](std::size_t i) {
        for (const Detection& found :
             detector.detect(framed(*patches[i], size, zoom), {.min_score = 0})) {
          if (overlap(found.box, box) >= 0.5) scores[i] = std::max(scores[i], found.score);
        }
      });
  return scores;
}

void add_false_detections(const BuildContext& context, const Detector& detector, double acceptance,
                          HeldOutScores& scores) {
  const Backgrounds& backgrounds = context.supply.backgrounds();
  const std::vector<std::uint64_t> views = backgrounds.checking_views(static_cast<std::int64_t>(
      std::clamp(kEnoughWindows / acceptance, kLeastCheckedPixels, kMostCheckedPixels)));
  std::vector<std::vector<double>> found(views.size());
  std::vector<double> scanned(views.size());
  try {
    context.monitor.for_each(
        views.size(), 16, "choosing the default threshold", [&](std::size_t i) {
          const BackgroundView view = backgrounds.view(views[i]);
          for (const Detection& detection : detector.detect(*view.picture, {.min_score = 0})) {
            if (view.is_background(detection.box)) found[i].push_back(detection.score);
          }
          scanned[i] = static_cast<double>(view.picture->size().area());
        });
  } catch (const Interrupted& interrupted) {
    if (interrupted.reason != StopReason::kTimeLimit) throw;
  }
  for (const std::vector<double>& some : found)
    scores.false_detections.insert(scores.false_detections.end(), some.begin(), some.end());
  scores.background_pixels = std::accumulate(scanned.begin(), scanned.end(), 0.0);
}

}  // namespace

double HeldOutScores::recall_at(double threshold) const {
  const auto found = std::count_if(objects.begin(), objects.end(),
                                   [&](double score) { return score > 0 && score >= threshold; });
  return static_cast<double>(found) / static_cast<double>(objects.size());
}

HeldOutScores held_out_scores(const BuildContext& context, const Cascade& cascade,
                              double acceptance) {
  const Detector detector(cascade);
  HeldOutScores scores{object_scores(context, detector, kUsualZoom)};
  add_false_detections(context, detector, acceptance, scores);
  return scores;
}

bool coarse_search_keeps_objects(const BuildContext& context, IntegralCascade cascade,
                                 float threshold) {
  constexpr double kLeastKept = 0.99;
  // The size of a level that lies between two coarse ones.
  constexpr double kWorstZoom = 1.1 * 1.1 * 1.1 * 1.1;
  const auto recall = [&] {
    return HeldOutScores{object_scores(context, Detector(Cascade(cascade)), kWorstZoom)}.recall_at(
        threshold);
  };
  const double coarse = recall();
  cascade.coarse_stages = 0;
  return coarse >= kLeastKept * recall();
}

float default_threshold(HeldOutScores scores) {
  // Real scenes are harder than the backgrounds, and than the objects trained on. So the threshold
  // is never a negligible part of a typical object's score, nor so high as to lose most objects.
  constexpr double kLeastPartOfTypical = 30;
  constexpr double kMostPartOfTypical = 2;
  constexpr double kJustAbove = 1.05;
  std::vector<double>& wrong = scores.false_detections;
  std::sort(wrong.begin(), wrong.end(), std::greater<>());
  const auto allowed =
      static_cast<std::size_t>(scores.background_pixels / kPixelsPerFalseDetection);
  const double background = allowed < wrong.size() ? wrong[allowed] : 0;
  std::sort(scores.objects.begin(), scores.objects.end());
  const double typical = scores.objects[scores.objects.size() / 2];
  const double threshold = std::max(kJustAbove * background, typical / kLeastPartOfTypical);
  return static_cast<float>(typical > 0 ? std::min(threshold, typical / kMostPartOfTypical)
                                        : threshold);
}

}  // namespace haarvest
