#include "train/default_threshold.h"

#include <algorithm>
#include <cmath>

#include "haarvest/detect.h"

namespace haarvest {
namespace {

constexpr std::int64_t kCheckedPixels = 80'000'000;
/// About one 640x480 photograph in sixty.
constexpr double kPixelsPerFalseDetection = 20e6;
constexpr std::size_t kCheckedObjects = 400;

/// The best score on each of some held-out objects, ascending; 0 where there is no detection.
std::vector<double> object_scores(Session& session, const Detector& detector) {
  std::vector<const Patch*> patches = session.positives.patches(true);
  patches.resize(std::min(patches.size(), kCheckedObjects));
  const Size window = session.options.window;
  constexpr double kZoom = 1.5;
  const Size size{window.width * 5 / 2, window.height * 5 / 2};
  const Size object{static_cast<int>(window.width * kZoom),
                    static_cast<int>(window.height * kZoom)};
  const Rect box{(size.width - object.width) / 2, (size.height - object.height) / 2, object.width,
                 object.height};
  std::vector<double> scores(patches.size());
  session.watch.for_each(patches.size(), 100, "choosing the default threshold", [&](std::size_t i) {
    for (const Detection& found :
         detector.detect(framed(*patches[i], size, kZoom), {.min_score = 0})) {
      if (overlap(found.box, box) >= 0.5) scores[i] = std::max(scores[i], found.score);
    }
  });
  std::sort(scores.begin(), scores.end());
  return scores;
}

/// The score that false detections exceed only rarely.
double background_score(Session& session, const Detector& detector) {
  // A weak cascade fires all over, and a few pictures say as much as many.
  const auto pixels = static_cast<std::int64_t>(
      std::clamp(2000 / session.state.mining.acceptance, 1e6, static_cast<double>(kCheckedPixels)));
  const std::vector<std::uint64_t> views = session.backgrounds.checking_views(pixels);
  std::vector<std::vector<double>> found(views.size());
  std::vector<double> scanned(views.size());
  try {
    session.watch.for_each(views.size(), 16, "choosing the default threshold", [&](std::size_t i) {
      const View view = session.backgrounds.view(views[i]);
      for (const Detection& detection : detector.detect(*view.picture, {.min_score = 0})) {
        if (view.is_background(detection.box)) found[i].push_back(detection.score);
      }
      scanned[i] = static_cast<double>(view.picture->size().area());
    });
  } catch (const Interrupted& interrupted) {
    if (interrupted.reason != StopReason::kTimeLimit) throw;
  }
  std::vector<double> scores;
  for (const std::vector<double>& some : found)
    scores.insert(scores.end(), some.begin(), some.end());
  std::sort(scores.begin(), scores.end(), std::greater<>());
  const auto allowed = static_cast<std::size_t>(
      std::accumulate(scanned.begin(), scanned.end(), 0.0) / kPixelsPerFalseDetection);
  return allowed < scores.size() ? scores[allowed] : 0;
}

}  // namespace

float default_threshold(Session& session, const Cascade& cascade) {
  const Detector detector(cascade);
  const std::vector<double> objects = object_scores(session, detector);
  const double background = background_score(session, detector);
  const double typical = objects[objects.size() / 2];
  // Real scenes are harder than the backgrounds, and than the objects trained on. So the threshold
  // is never a negligible part of a typical object's score, nor so high as to lose most objects.
  const double threshold = std::max(1.05 * background, typical / 30);
  return static_cast<float>(typical > 0 ? std::min(threshold, typical / 2) : threshold);
}

}  // namespace haarvest
