#include "evaluate/matching.h"

#include <algorithm>
#include <cmath>

namespace haarvest {

bool is_ignored(const Rect& box, const std::vector<Rect>& ignored, double min_overlap) {
  return std::any_of(ignored.begin(), ignored.end(), [&](const Rect& region) {
    return overlap(box, region) >= min_overlap || 2 * intersect(box, region).area() >= box.area();
  });
}

void match_scene(std::size_t scene, const std::vector<Detection>& found,
                 const std::vector<Rect>& objects, const std::vector<Rect>& ignored,
                 double min_overlap, Evaluation& evaluation) {
  const std::size_t first = evaluation.objects.size();
  for (const Rect& box : objects) evaluation.objects.push_back({scene, box});
  for (const Detection& detection : found) {
    LabelledObject* best = nullptr;
    double best_overlap = 0;
    for (std::size_t i = first; i < evaluation.objects.size(); ++i) {
      LabelledObject& object = evaluation.objects[i];
      const double shared = object.score ? 0 : overlap(object.box, detection.box);
      if (shared <= best_overlap) continue;
      best = &object;
      best_overlap = shared;
    }
    Outcome outcome = Outcome::kFalse;
    if (best != nullptr && best_overlap >= min_overlap) {
      best->score = detection.score;
      outcome = Outcome::kFound;
    } else if (is_ignored(detection.box, ignored, min_overlap)) {
      outcome = Outcome::kIgnored;
    }
    evaluation.candidates.push_back({scene, detection, outcome});
  }
}

std::vector<OperatingPoint> curve_of(std::vector<Candidate> candidates) {
  std::erase_if(candidates, [](const Candidate& c) { return c.outcome == Outcome::kIgnored; });
  std::sort(candidates.begin(), candidates.end(), [](const Candidate& a, const Candidate& b) {
    return a.detection.score > b.detection.score;
  });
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

OperatingPoint Evaluation::at_score(double min_score) const {
  OperatingPoint reached;
  for (const OperatingPoint& point : curve) {
    if (point.min_score >= min_score) reached = point;
  }
  reached.min_score = min_score;
  return reached;
}

OperatingPoint Evaluation::at_false_detections(int limit) const {
  OperatingPoint best{.min_score = HUGE_VAL};
  for (const OperatingPoint& point : curve) {
    if (point.false_detections <= limit && point.found > best.found) best = point;
  }
  return best;
}

double Evaluation::recall(const OperatingPoint& point) const {
  return objects.empty() ? 0 : point.found / static_cast<double>(objects.size());
}

double Evaluation::precision(const OperatingPoint& point) {
  const int detections = point.found + point.false_detections;
  return detections == 0 ? 0 : point.found / static_cast<double>(detections);
}

double Evaluation::average_precision() const {
  double area = 0;
  double best_precision = 0;
  for (std::size_t i = curve.size(); i-- > 0;) {
    best_precision = std::max(best_precision, precision(curve[i]));
    area += best_precision * (recall(curve[i]) - (i > 0 ? recall(curve[i - 1]) : 0));
  }
  return area;
}

}  // namespace haarvest
