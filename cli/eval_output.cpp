#include "eval_output.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/errors.h"
#include "base/json.h"
#include "evaluate/causes.h"
#include "evaluate/label_errors.h"
#include "report/evaluation_tables.h"

namespace haarvest::cli {
namespace {

std::size_t pictures_with_false_detections(const Evaluation& e) {
  std::set<std::size_t> scenes;
  for (const Candidate& candidate : e.candidates) {
    if (candidate.outcome == Outcome::kFalse && candidate.detection.score >= e.threshold)
      scenes.insert(candidate.scene);
  }
  return scenes.size();
}

std::string json_of(const ClassEvaluation& c) {
  const auto figure = [&](double share) {
    return c.objects > 0 ? fmt::format("{}", share) : "null";
  };
  return fmt::format(
      R"({{"name": {}, "objects": {}, "recall": {}, "precision": {}, "false_detections": {}, "ap50": {}, "ap50_95": {}}})",
      json_string(c.name), c.objects, figure(c.recall()), c.precision(),
      c.at_threshold.false_detections, figure(c.ap50), figure(c.ap50_95));
}

std::string json_of_label_error(const LabelError& error, const Evaluation& e,
                                const std::vector<Scene>& scenes) {
  const auto json = [&](std::size_t scene, const Rect& box, int class_index) {
    return fmt::format(R"({{"kind": "{}", "image": {}, "box": [{}, {}, {}, {}], "class": {}}})",
                       kLabelErrorKeys[static_cast<std::size_t>(error.kind)],
                       json_string(scenes[scene].file.generic_string()), box.x, box.y, box.width,
                       box.height, json_string(e.classes[class_index].name));
  };
  if (error.kind == LabelError::Kind::kDuplicate) {
    const LabelledObject& object = e.objects[error.index];
    return json(object.scene, object.box, object.class_index);
  }
  const Candidate& candidate = e.candidates[error.index];
  return json(candidate.scene, candidate.detection.box, candidate.class_index);
}

/// Without the braces, like the next.
std::string diagnosis_members(const Evaluation& e, const std::vector<Scene>& scenes) {
  const Diagnosis d = diagnose(e);
  std::vector<std::string> errors;
  errors.reserve(kErrorKinds.size());
  for (const ErrorName& error : kErrorKinds) {
    errors.push_back(fmt::format(R"("{}": {{"count": {}, "cost": {}}})", error.key,
                                 d.counts[error.kind], d.costs.gains[error.kind]));
  }
  std::vector<std::string> sizes;
  for (const auto& [name, objects, found] : d.sizes) {
    if (objects == 0) continue;
    sizes.push_back(fmt::format(R"({{"pixels": "{}", "objects": {}, "recall": {}}})", name, objects,
                                static_cast<double>(found) / objects));
  }
  std::vector<std::string> labels;
  for (const LabelError& error : likely_label_errors(e, d))
    labels.push_back(json_of_label_error(error, e, scenes));
  return fmt::format(
      R"("errors": {{{}}}, "box_fit_cost": {}, "recall_by_size": [{}], "likely_label_errors": [{}], "advice": {})",
      fmt::join(errors, ", "), d.costs.box_fit, fmt::join(sizes, ", "), fmt::join(labels, ", "),
      json_string(advice_on(e, d, scenes)));
}

std::string json_members(const Evaluation& e, const std::vector<Scene>& scenes,
                         const std::vector<int>& false_counts) {
  const OperatingPoint point = e.at_score(e.threshold);
  std::vector<std::string> recalls;
  for (const int count : std::set(false_counts.begin(), false_counts.end()))
    recalls.push_back(fmt::format(R"("{}": {})", count, e.recall(e.at_false_detections(count))));
  std::vector<std::string> classes(e.classes.size());
  std::ranges::transform(e.classes, classes.begin(), json_of);
  std::vector<std::string> unknown(e.unknown_classes.size());
  std::ranges::transform(e.unknown_classes, unknown.begin(), json_string);
  return fmt::format(
      R"("pictures": {}, "objects": {}, "threshold": {}, "recall": {}, "precision": {}, "false_detections": {}, )"
      R"("pictures_with_false_detections": {}, "recall_at_false_detections": {{{}}}, "average_precision": {}, )"
      R"("weak_per_window": {}, "scan_seconds": {}, "map50": {}, "map50_95": {}, )"
      R"("uncapped_map50": {}, "uncapped_map50_95": {}, "unsearched_objects": {}, "classes": [{}], "unknown_classes": [{}], {})",
      e.scenes, e.objects.size(), e.threshold, e.recall(point), Evaluation::precision(point),
      point.false_detections, pictures_with_false_detections(e), fmt::join(recalls, ", "),
      e.average_precision(), e.counts.weak_per_window(), e.scan_seconds, e.map50(), e.map50_95(),
      e.uncapped_map50(), e.uncapped_map50_95(),
      std::ranges::count_if(e.objects, &LabelledObject::is_unsearched), fmt::join(classes, ", "),
      fmt::join(unknown, ", "), diagnosis_members(e, scenes));
}

}  // namespace

void print_table(const Evaluation& e, const std::vector<Scene>& scenes,
                 const std::vector<int>& false_counts) {
  const OperatingPoint point = e.at_score(e.threshold);
  const auto pictures = static_cast<double>(e.scenes);
  fmt::print("{} in {}\n\nAt the threshold {:.4g}:\n", counted(e.objects.size(), "object"),
             counted(e.scenes, "picture"), e.threshold);
  fmt::print("  recall            {:.1f}% ({} found)\n", 100 * e.recall(point), point.found);
  fmt::print("  precision         {:.1f}%\n", 100 * Evaluation::precision(point));
  fmt::print("  false detections  {} ({:.3f} a picture; in {})\n\n", point.false_detections,
             point.false_detections / pictures,
             counted(pictures_with_false_detections(e), "picture"));
  if (!e.classes.front().name.empty()) fmt::print("{}\n", aligned(table_by_class(e)));
  fmt::print("At other thresholds:\n  false detections  recall  --min-score\n");
  for (const int count : false_counts) {
    const OperatingPoint at = e.at_false_detections(count);
    fmt::print("  {:16}  {:5.1f}%  {:>11}\n", count, 100 * e.recall(at),
               at.found > 0 ? fmt::format("{:.4g}", at.min_score * 0.9995) : "-");
  }
  fmt::print("\nmAP50                        {}\n", percent(e.map50()));
  fmt::print("mAP50-95                     {}\n", percent(e.map50_95()));
  fmt::print("average precision            {}\n", percent(e.average_precision()));
  if (e.scan_seconds > 0) {
    fmt::print("weak classifiers per window  {:.2f}\n", e.counts.weak_per_window());
    fmt::print("scan time per picture        {:.1f} ms\n", 1000 * e.scan_seconds / pictures);
  }
  const Diagnosis diagnosis = diagnose(e);
  if (!e.objects.empty()) {
    fmt::print("\n{}\nBoxes that do not fit exactly cost {:.1f} points of mAP50-95.\n",
               aligned(table_of_errors(e, diagnosis)), 100 * diagnosis.costs.box_fit);
  }
  if (const std::size_t doubted = likely_label_errors(e, diagnosis).size(); doubted > 0)
    fmt::print("{} may be wrong or missing; --report shows where.\n", counted(doubted, "label"));
  for (const std::string& remark : remarks_on(e)) fmt::print("\n{}\n", remark);
  if (const std::string advice = advice_on(e, diagnosis, scenes); !advice.empty())
    fmt::print("\n{}\n", advice);
}

void print_json(const Evaluation& e, const std::vector<Scene>& scenes,
                const std::vector<int>& false_counts) {
  fmt::print("{{{}}}\n", json_members(e, scenes, false_counts));
}

void print_table(std::span<const NamedEvaluation> detectors) {
  const Evaluation& first = detectors.front().evaluation;
  fmt::print("{} in {}\n\n{}", counted(first.objects.size(), "object"),
             counted(first.scenes, "picture"), aligned(comparison_table(detectors)));
}

void print_json(std::span<const NamedEvaluation> detectors, const std::vector<Scene>& scenes,
                const std::vector<int>& false_counts) {
  std::vector<std::string> objects;
  for (const auto& [name, e] : detectors) {
    objects.push_back(fmt::format(R"(  {{"name": {}, {}}})", json_string(name),
                                  json_members(e, scenes, false_counts)));
  }
  fmt::print("[\n{}\n]\n", fmt::join(objects, ",\n"));
}

void print_table(const ClassifierEvaluation& e, const ClassifierData& model, std::size_t samples) {
  fmt::print("error  {:.2f}% of {}\n", 100 * e.error, counted(samples, "sample"));
  fmt::print("learners evaluated per sample  {:.1f} of {}\n\n", e.learners_per_sample,
             model.learner_count());
  fmt::print("Confusion matrix (rows are true classes, columns predicted):\n");
  std::size_t width = 1;
  for (std::size_t i = 0; i < model.classes.size(); ++i) {
    width = std::max(width, model.classes[i].size());
    for (const int count : e.confusion[i]) width = std::max(width, std::to_string(count).size());
  }
  fmt::print("{:{}}", "", width);
  for (const std::string& name : model.classes) fmt::print(" {:>{}}", name, width);
  for (std::size_t row = 0; row < model.classes.size(); ++row) {
    fmt::print("\n{:>{}}", model.classes[row], width);
    for (const int count : e.confusion[row]) fmt::print(" {:>{}}", count, width);
  }
  fmt::print("\n");
}

void print_json(const ClassifierEvaluation& e, const ClassifierData& model, std::size_t samples) {
  std::vector<std::string> names;
  std::vector<std::string> rows;
  for (std::size_t i = 0; i < model.classes.size(); ++i) {
    names.push_back(json_string(model.classes[i]));
    rows.push_back(fmt::format("[{}]", fmt::join(e.confusion[i], ", ")));
  }
  fmt::print(
      R"({{"samples": {}, "error": {}, "learners": {}, "learners_per_sample": {}, "classes": [{}], "confusion": [{}]}})"
      "\n",
      samples, e.error, model.learner_count(), e.learners_per_sample, fmt::join(names, ", "),
      fmt::join(rows, ", "));
}

}  // namespace haarvest::cli
