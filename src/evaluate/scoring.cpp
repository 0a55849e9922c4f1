#include <algorithm>
#include <functional>
#include <map>
#include <numeric>

#include "base/errors.h"
#include "evaluate/class_matching.h"
#include "evaluate/coco_precision.h"
#include "evaluate/matching.h"
#include "haarvest/evaluate.h"

namespace haarvest {
namespace {

/// One class in one picture.
struct ClassBoxes {
  std::vector<ExactBox> candidates;
  std::vector<double> scores;
  std::vector<std::size_t> candidate_places;  ///< In Evaluation::candidates.
  std::vector<ExactBox> objects;
  std::vector<std::size_t> object_places;  ///< In Evaluation::objects.
  std::vector<ExactBox> ignored;
};

ExactBox unrounded(const Annotation& box, Size picture) {
  const double across = box.relative ? picture.width : 1;
  const double down = box.relative ? picture.height : 1;
  return {box.x * across, box.y * down, box.width * across, box.height * down};
}

std::vector<OperatingPoint> curve_of(std::vector<Candidate> candidates) {
  std::erase_if(candidates, [](const Candidate& c) { return c.outcome == Outcome::kIgnored; });
  std::ranges::sort(candidates, std::greater(),
                    [](const Candidate& c) { return c.detection.score; });
  std::vector<OperatingPoint> curve;
  OperatingPoint point;
  for (const Candidate& candidate : candidates) {
    if (!curve.empty() && candidate.detection.score == point.min_score) curve.pop_back();
    point.min_score = candidate.detection.score;
    ++(candidate.outcome == Outcome::kFound ? point.found : point.false_detections);
    curve.push_back(point);
  }
  return curve;
}

class Scorer {
 public:
  Scorer(const std::vector<Scene>& scenes, const ScoringOptions& options)
      : scenes_(scenes),
        classes_(match_classes(scenes, options)),
        precisions_(classes_.scored.size()),
        result_{.threshold = options.threshold,
                .min_overlap = options.min_overlap,
                .by_scene = std::vector<ScoredScene>(scenes.size()),
                .unknown_classes = classes_.unknown} {
    for (const std::string& name : classes_.scored)
      result_.classes.push_back({.name = name, .at_threshold = {options.threshold}});
  }

  void add(const SceneDetections& found) {
    require_option(found.scene < scenes_.size(), "there is no scene {}", found.scene);
    require_option(found.exact_boxes.empty() || found.exact_boxes.size() == found.detections.size(),
                   "there must be an exact box for each detection, or none");
    std::map<int, ClassBoxes> by_class;
    add_candidates(found, by_class);
    add_annotations(found, by_class);
    for (const auto& [index, boxes] : by_class) match(index, boxes);
    result_.by_scene[found.scene].picture = found.picture;
    ++result_.scenes;
  }

  Evaluation finish() && {
    for (std::size_t i = 0; i < precisions_.size(); ++i) precisions_[i].finish(result_.classes[i]);
    result_.curve = curve_of(result_.candidates);
    return std::move(result_);
  }

 private:
  void add_candidates(const SceneDetections& found, std::map<int, ClassBoxes>& by_class) {
    std::vector<std::size_t> order(found.detections.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(),
                             [&](std::size_t i) { return found.detections[i].score; });
    for (const std::size_t i : order) {
      const Detection& detection = found.detections[i];
      require_option(detection.class_index >= 0 &&
                         detection.class_index < std::ssize(classes_.of_detector_class),
                     "the detector's class {} has no name", detection.class_index);
      const std::optional<int> index = classes_.of_detector_class[detection.class_index];
      if (!index) continue;
      ClassBoxes& boxes = by_class[*index];
      boxes.candidates.push_back(found.exact_boxes.empty() ? exact(detection.box)
                                                           : found.exact_boxes[i]);
      boxes.scores.push_back(detection.score);
      boxes.candidate_places.push_back(result_.candidates.size());
      result_.candidates.push_back(
          {found.scene, detection, Outcome::kFalse, *index, boxes.candidates.back()});
    }
  }

  void add_annotations(const SceneDetections& found, std::map<int, ClassBoxes>& by_class) {
    for (const Annotation& annotation : scenes_[found.scene].annotations) {
      const ExactBox box = unrounded(annotation, found.picture);
      const std::optional<int> index = classes_.of_annotation_name.at(annotation.name);
      if (annotation.ignored || !index)
        result_.by_scene[found.scene].unscored.push_back(annotation.in_pixels(found.picture));
      if (annotation.ignored && annotation.name.empty()) {
        for (auto& entry : by_class) entry.second.ignored.push_back(box);
      } else if (index && annotation.ignored) {
        by_class[*index].ignored.push_back(box);
      } else if (index) {
        by_class[*index].objects.push_back(box);
        by_class[*index].object_places.push_back(result_.objects.size());
        result_.objects.push_back({.scene = found.scene,
                                   .box = annotation.in_pixels(found.picture),
                                   .class_index = *index,
                                   .exact_box = box});
      }
    }
  }

  void match(int class_index, const ClassBoxes& boxes) {
    const BoxMatcher matcher(boxes.candidates, boxes.objects, boxes.ignored);
    precisions_[class_index].add_picture(matcher, boxes.scores);
    ClassEvaluation& figures = result_.classes[class_index];
    figures.objects += static_cast<int>(boxes.objects.size());
    const std::vector<BoxMatcher::Match> matches =
        matcher.match(result_.min_overlap, std::min(result_.min_overlap, 0.5));
    for (std::size_t i = 0; i < matches.size(); ++i) {
      const auto [outcome, object] = matches[i];
      Candidate& candidate = result_.candidates[boxes.candidate_places[i]];
      candidate.outcome = outcome;
      if (outcome == Outcome::kFound) {
        candidate.object = boxes.object_places[object];
        result_.objects[candidate.object].score = boxes.scores[i];
      }
      if (boxes.scores[i] < result_.threshold) continue;
      if (outcome == Outcome::kFound) ++figures.at_threshold.found;
      if (outcome == Outcome::kFalse) ++figures.at_threshold.false_detections;
    }
  }

  const std::vector<Scene>& scenes_;
  ClassMatching classes_;
  std::vector<CocoPrecision> precisions_;
  Evaluation result_;
};

}  // namespace

Evaluation score_detections(const std::vector<Scene>& scenes,
                            const std::vector<SceneDetections>& found,
                            const ScoringOptions& options) {
  require_range("the least overlap", options.min_overlap, 0.01, 1);
  Scorer scorer(scenes, options);
  for (const SceneDetections& in_scene : found) scorer.add(in_scene);
  return std::move(scorer).finish();
}

}  // namespace haarvest
