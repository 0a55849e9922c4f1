#include "haarvest/evaluate.h"

#include <algorithm>

#include "base/errors.h"
#include "base/stopwatch.h"
#include "detect/sizes.h"
#include "evaluate/census.h"
#include "evaluate/class_matching.h"
#include "image/subpixels.h"
#include "model/provenance.h"

namespace haarvest {
namespace {

std::vector<Detection> every_candidate(const Detector& detector, PictureView picture,
                                       EvaluateOptions options, ScanCounts& counts) {
  if (!options.like_opencv) {
    options.detect.min_score = 0;
    return detector.detect(picture, options.detect, &counts);
  }
  return scored_by_neighbors(detector.detect_like_opencv(picture, *options.like_opencv, &counts));
}

void mark_unsearched(const Cascade& model, const std::vector<SceneDetections>& found,
                     const DetectOptions& options, Evaluation& evaluation) {
  for (LabelledObject& object : evaluation.objects) {
    const Size frame =
        std::ranges::lower_bound(found, object.scene, {}, &SceneDetections::scene)->picture;
    const double least = least_searched(
        model, find_class(model->classes, evaluation.classes[object.class_index].name), frame,
        options);
    const bool is_small = std::isfinite(least) && size_of(object.box.size()) < least;
    object.is_unsearched = !object.score && (is_small || !is_within_limits(object.box, options));
  }
}

}  // namespace

Evaluation evaluate(const Detector& detector, const std::vector<Scene>& scenes,
                    const PictureReader& read, const EvaluateOptions& options,
                    const ProgressCallback& progress) {
  require_option(detector.cascades().size() == 1,
                 "scores do not compare between models, so evaluate each on its own");
  require_range("the least overlap", options.min_overlap, 0.01, 1);
  const ScoringOptions scoring{.detector_classes = detector.cascade()->classes,
                               .threshold = options.detect.min_score.value_or(
                                   options.like_opencv ? 0 : detector.cascade()->min_score),
                               .min_overlap = options.min_overlap,
                               .classes = options.classes,
                               .one_class = options.one_class};
  match_classes(scenes, scoring);  // To fail before the scan.

  std::vector<SceneDetections> found;
  std::vector<std::string> problems;
  ScanCounts counts;
  double scan_seconds = 0;
  for (std::size_t i = 0; i < scenes.size(); ++i) {
    if (progress && !progress(i, scenes.size())) break;
    std::shared_ptr<const Picture> picture;
    try {
      picture = scenes[i].load(
          read,
          options.like_opencv ? 1 : detector.harmless_shrink(scenes[i].size(read), options.detect));
    } catch (const Error& error) {
      problems.emplace_back(error.what());
      continue;
    }
    const Stopwatch watch;
    found.push_back(
        {i, picture->whole_size(), every_candidate(detector, *picture, options, counts)});
    scan_seconds += watch.seconds();
  }
  Evaluation evaluation = score_detections(scenes, found, scoring);
  if (!options.like_opencv) mark_unsearched(detector.cascade(), found, options.detect, evaluation);
  evaluation.seems_learnt = note_of(detector.cascade()->provenance, kSetNote) == census_of(scenes);
  evaluation.problems = std::move(problems);
  evaluation.counts = std::move(counts);
  evaluation.scan_seconds = scan_seconds;
  return evaluation;
}

}  // namespace haarvest
