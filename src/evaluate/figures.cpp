#include <algorithm>
#include <cmath>

#include "haarvest/evaluate.h"

namespace haarvest {
namespace {

double mean_over_classes(const std::vector<ClassEvaluation>& classes,
                         double ClassEvaluation::* figure) {
  double sum = 0;
  int count = 0;
  for (const ClassEvaluation& one : classes) {
    if (one.objects == 0) continue;
    sum += one.*figure;
    ++count;
  }
  return count == 0 ? 0 : sum / count;
}

}  // namespace

double ClassEvaluation::recall() const {
  return objects == 0 ? 0 : at_threshold.found / static_cast<double>(objects);
}

double ClassEvaluation::precision() const { return Evaluation::precision(at_threshold); }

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

OperatingPoint Evaluation::at_best_f1() const {
  OperatingPoint best{.min_score = HUGE_VAL};
  for (const OperatingPoint& point : curve) {
    if (f1(point) > f1(best)) best = point;
  }
  return best;
}

double Evaluation::f1(const OperatingPoint& point) const {
  const double boxes = static_cast<double>(objects.size()) + point.found + point.false_detections;
  return point.found == 0 ? 0 : 2 * point.found / boxes;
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

double Evaluation::map50() const { return mean_over_classes(classes, &ClassEvaluation::ap50); }

double Evaluation::map50_95() const {
  return mean_over_classes(classes, &ClassEvaluation::ap50_95);
}

double Evaluation::uncapped_map50() const {
  return mean_over_classes(classes, &ClassEvaluation::uncapped_ap50);
}

double Evaluation::uncapped_map50_95() const {
  return mean_over_classes(classes, &ClassEvaluation::uncapped_ap50_95);
}

}  // namespace haarvest
