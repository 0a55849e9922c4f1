#include "haarvest/evaluate.h"

#include <algorithm>

#include "base/errors.h"
#include "base/stopwatch.h"
#include "evaluate/matching.h"

namespace haarvest {
namespace {

std::vector<Detection> every_candidate(const Detector& detector, GrayView picture,
                                       EvaluateOptions options, ScanCounts& counts) {
  if (!options.like_opencv) {
    options.detect.min_score = 0;
    return detector.detect(picture, options.detect, &counts);
  }
  std::vector<Detection> found =
      scored_by_neighbors(detector.detect_like_opencv(picture, *options.like_opencv, &counts));
  std::stable_sort(found.begin(), found.end(),
                   [](const Detection& a, const Detection& b) { return a.score > b.score; });
  return found;
}

}  // namespace

Evaluation evaluate(const Detector& detector, const std::vector<Scene>& scenes,
                    const PictureReader& read, const EvaluateOptions& options,
                    const ProgressCallback& progress) {
  require_option(detector.cascades().size() == 1,
                 "scores do not compare between models, so evaluate each on its own");
  require_range("the least overlap", options.min_overlap, 0.01, 1);
  Evaluation evaluation{.threshold = options.detect.min_score.value_or(
                            options.like_opencv ? 0 : detector.cascade()->min_score)};
  for (std::size_t i = 0; i < scenes.size(); ++i) {
    if (progress && !progress(i, scenes.size())) break;
    std::shared_ptr<const GrayImage> picture;
    try {
      picture = scenes[i].load(read);
    } catch (const Error& error) {
      evaluation.problems.emplace_back(error.what());
      continue;
    }
    const Stopwatch watch;
    const auto found = every_candidate(detector, *picture, options, evaluation.counts);
    evaluation.scan_seconds += watch.seconds();
    match_scene(i, found, scenes[i].objects(picture->size()), scenes[i].ignored(picture->size()),
                options.min_overlap, evaluation);
    ++evaluation.scenes;
  }
  evaluation.curve = curve_of(evaluation.candidates);
  return evaluation;
}

}  // namespace haarvest
