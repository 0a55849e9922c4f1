#include "evaluate/diagnosis.h"

#include <algorithm>
#include <cmath>

#include "base/format.h"
#include "evaluate/error_costs.h"
#include "evaluate/matching.h"
#include "image/subpixels.h"

namespace haarvest {
namespace {

/// TIDE's bound between a loose box and background.
constexpr double kLeastLooseOverlap = 0.1;
/// Distinct objects hardly ever overlap as much, even in a crowd.
constexpr double kTwinOverlap = 0.9;

/// Places in the evaluation's lists.
struct SceneMembers {
  std::vector<std::size_t> candidates;
  std::vector<std::size_t> objects;
};

template <typename Boxed>
std::vector<ExactBox> boxes_at(const std::vector<Boxed>& all,
                               const std::vector<std::size_t>& places) {
  std::vector<ExactBox> boxes(places.size());
  std::ranges::transform(places, boxes.begin(), [&](std::size_t i) { return all[i].exact_box; });
  return boxes;
}

/// Unlike TIDE it tries a loose box last. Where objects stand close, a box that fits one of them
/// also grazes the next.
DiagnosedCandidate classify(const Evaluation& e, const Candidate& candidate,
                            const std::vector<BoxMatcher::Neighbour>& neighbours,
                            const std::vector<std::size_t>& objects) {
  if (candidate.outcome == Outcome::kIgnored) return {};
  BoxMatcher::Neighbour own;
  BoxMatcher::Neighbour other;
  for (const auto& [place, overlap] : neighbours) {
    const std::size_t object = objects[place];
    if (candidate.outcome == Outcome::kFound && object == candidate.object)
      return {std::nullopt, object, overlap};
    auto& best = e.objects[object].class_index == candidate.class_index ? own : other;
    if (overlap > best.overlap) best = {object, overlap};
  }
  double most = std::max(own.overlap, other.overlap);
  for (const Rect& box : e.by_scene[candidate.scene].unscored)
    most = std::max(most, overlap(box, candidate.detection.box));
  if (other.overlap >= e.min_overlap && other.overlap > own.overlap)
    return {ErrorKind::kWrongClass, other.object, other.overlap, most};
  if (own.overlap >= e.min_overlap) return {ErrorKind::kDuplicate, own.object, own.overlap, most};
  if (own.overlap >= kLeastLooseOverlap)
    return {ErrorKind::kLooseBox, own.object, own.overlap, most};
  return {ErrorKind::kBackground, std::nullopt, 0, most};
}

/// A faint candidate has under a twentieth of the best score, which for confidences is about where
/// detectors usually cut their results. More false ones than there are objects also outscore it,
/// which spares the weaker objects where scores are unbounded.
std::optional<double> least_serious_score(const Evaluation& e) {
  constexpr double kFaint = 0.05;
  const auto swamped = std::ranges::find_if(e.curve, [&](const OperatingPoint& point) {
    return point.false_detections > std::ssize(e.objects);
  });
  if (swamped == e.curve.end()) return std::nullopt;
  return std::min(swamped->min_score, kFaint * e.curve.front().min_score);
}

void diagnose_scene(const Evaluation& e, const SceneMembers& scene, Diagnosis& d) {
  const std::vector<ExactBox> objects = boxes_at(e.objects, scene.objects);
  const BoxMatcher matcher(boxes_at(e.candidates, scene.candidates), objects, {});
  for (std::size_t i = 0; i < scene.candidates.size(); ++i) {
    const Candidate& candidate = e.candidates[scene.candidates[i]];
    const DiagnosedCandidate diagnosed = d.candidates[scene.candidates[i]] =
        classify(e, candidate, matcher.neighbours(i), scene.objects);
    if (diagnosed.error && candidate.detection.score >= e.threshold) ++d.counts[*diagnosed.error];
    if (!diagnosed.object) continue;
    std::optional<double>& best = d.objects[*diagnosed.object].best_score;
    best = std::max(best, std::optional(candidate.detection.score));
  }
  const BoxMatcher among_themselves(objects, objects, {});
  for (std::size_t i = 0; i < objects.size(); ++i) {
    DiagnosedObject& object = d.objects[scene.objects[i]];
    if (object.best_score < e.threshold) ++d.counts[ErrorKind::kMissed];
    for (const auto& [other, overlap] : among_themselves.neighbours(i)) {
      if (other != i && overlap >= kTwinOverlap) object.twin = scene.objects[other];
    }
  }
}

double aspect_of(const LabelledObject& object) {
  return static_cast<double>(object.box.width) / object.box.height;
}

std::vector<double> median_aspects(const Evaluation& e) {
  std::vector<std::vector<double>> aspects(e.classes.size());
  for (const LabelledObject& object : e.objects)
    aspects[object.class_index].push_back(aspect_of(object));
  std::vector<double> medians;
  for (std::vector<double>& of_class : aspects) {
    std::ranges::sort(of_class);
    medians.push_back(of_class.empty() ? 1 : of_class[of_class.size() / 2]);
  }
  return medians;
}

void sort_into_bands(const Evaluation& e, Diagnosis& d) {
  constexpr std::array kSizeEdges{8.0, 16.0, 32.0, 64.0, 128.0, 256.0, 512.0};
  constexpr std::array kShapeEdges{1 / 2.25, 1 / 1.5, 1.5, 2.25};
  d.sizes = {{fmt::format("under {}", kSizeEdges.front())}};
  for (std::size_t i = 1; i < kSizeEdges.size(); ++i)
    d.sizes.push_back({fmt::format("{} to {}", kSizeEdges[i - 1], kSizeEdges[i])});
  d.sizes.push_back({fmt::format("{} or more", kSizeEdges.back())});
  d.shapes = {{"much taller"}, {"taller"}, {"usual"}, {"wider"}, {"much wider"}};

  const std::vector<double> usual = median_aspects(e);
  for (std::size_t i = 0; i < e.objects.size(); ++i) {
    const LabelledObject& object = e.objects[i];
    const auto enter = [&](std::vector<RecallBand>& bands, const auto& edges, double value) {
      const std::size_t band = std::ranges::upper_bound(edges, value) - edges.begin();
      ++bands[band].objects;
      if (object.score >= e.threshold) ++bands[band].found;
      return band;
    };
    d.objects[i].size_band = enter(d.sizes, kSizeEdges, size_of(object.box.size()));
    d.objects[i].shape_band =
        enter(d.shapes, kShapeEdges, aspect_of(object) / usual[object.class_index]);
  }
}

}  // namespace

Diagnosis diagnose(const Evaluation& evaluation) {
  Diagnosis diagnosis;
  diagnosis.candidates.resize(evaluation.candidates.size());
  diagnosis.objects.resize(evaluation.objects.size());
  std::vector<SceneMembers> scenes(evaluation.by_scene.size());
  for (std::size_t i = 0; i < evaluation.candidates.size(); ++i)
    scenes.at(evaluation.candidates[i].scene).candidates.push_back(i);
  for (std::size_t i = 0; i < evaluation.objects.size(); ++i)
    scenes.at(evaluation.objects[i].scene).objects.push_back(i);
  for (const SceneMembers& scene : scenes) diagnose_scene(evaluation, scene, diagnosis);
  sort_into_bands(evaluation, diagnosis);
  diagnosis.least_serious_score = least_serious_score(evaluation);
  set_error_costs(evaluation, diagnosis);
  return diagnosis;
}

}  // namespace haarvest
