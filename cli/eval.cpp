#include <fmt/ranges.h>

#include <set>

#include "base/errors.h"
#include "base/files.h"
#include "base/json.h"
#include "console.h"
#include "detection_output.h"
#include "haarvest/media.h"
#include "haarvest/report.h"
#include "shared_options.h"
#include "subcommands.h"

namespace haarvest::cli {
namespace {

namespace fs = std::filesystem;

std::size_t pictures_with_false_detections(const Evaluation& e) {
  std::set<std::size_t> scenes;
  for (const Candidate& candidate : e.candidates) {
    if (candidate.outcome == Outcome::kFalse && candidate.detection.score >= e.threshold)
      scenes.insert(candidate.scene);
  }
  return scenes.size();
}

void print_table(const Evaluation& e, const std::vector<int>& false_counts) {
  const OperatingPoint point = e.at_score(e.threshold);
  const auto pictures = static_cast<double>(e.scenes);
  fmt::print("{} in {}\n\nAt the threshold {:.4g}:\n", counted(e.objects.size(), "object"),
             counted(e.scenes, "picture"), e.threshold);
  fmt::print("  recall            {:.1f}% ({} found)\n", 100 * e.recall(point), point.found);
  fmt::print("  precision         {:.1f}%\n", 100 * Evaluation::precision(point));
  fmt::print("  false detections  {} ({:.3f} a picture; in {})\n\n", point.false_detections,
             point.false_detections / pictures,
             counted(pictures_with_false_detections(e), "picture"));
  fmt::print("At other thresholds:\n  false detections  recall  --min-score\n");
  for (const int count : false_counts) {
    const OperatingPoint at = e.at_false_detections(count);
    fmt::print("  {:16}  {:5.1f}%  {:>11}\n", count, 100 * e.recall(at),
               at.found > 0 ? fmt::format("{:.4g}", at.min_score * 0.9995) : "-");
  }
  fmt::print("\naverage precision            {:.1f}%\n", 100 * e.average_precision());
  fmt::print("weak classifiers per window  {:.2f}\n", e.counts.weak_per_window());
  fmt::print("scan time per picture        {:.1f} ms\n", 1000 * e.scan_seconds / pictures);
}

void print_json(const Evaluation& e, const std::vector<int>& false_counts) {
  const OperatingPoint point = e.at_score(e.threshold);
  std::string recalls;
  for (const int count : std::set(false_counts.begin(), false_counts.end())) {
    recalls += fmt::format(R"({}"{}": {})", recalls.empty() ? "" : ", ", count,
                           e.recall(e.at_false_detections(count)));
  }
  fmt::print(
      R"({{"pictures": {}, "objects": {}, "threshold": {}, "recall": {}, "precision": {}, "false_detections": {}, )"
      R"("pictures_with_false_detections": {}, "recall_at_false_detections": {{{}}}, "average_precision": {}, )"
      R"("weak_per_window": {}, "scan_seconds": {}}})"
      "\n",
      e.scenes, e.objects.size(), e.threshold, e.recall(point), Evaluation::precision(point),
      point.false_detections, pictures_with_false_detections(e), recalls, e.average_precision(),
      e.counts.weak_per_window(), e.scan_seconds);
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

class EvalAction final : public Action {
 public:
  void declare(Command& command) override {
    command.option("model", model_, "A detector or a classifier").required();
    command
        .option("data", data_,
                "Annotated pictures for a detector; labelled samples for a classifier")
        .required();
    command.option("--report", report_, "Write an HTML page with curves and examples");
    command.choice("--format", json_, Names<bool, 2>{{{"table", false}, {"json", true}}},
                   "Of the results [table]");
    command.group("Detectors");
    command.option("--detections", detections_,
                   "Write every candidate, also under the threshold, as CSV");
    command.option("--at", false_counts_, "Counts of false detections to give the recall at");
    command.option("--iou", min_overlap_, "The intersection over union that makes a match");
    declare_classes(command, annotations_);
    scan_.declare(command);
    command.group("Classifiers");
    declare_labelled_input(command, labelled_);
  }

  Status run(const Command& command) override {
    for (const fs::path& output : {report_, detections_}) {
      if (output.empty()) continue;
      require_other_file(output, model_);
      require_other_file(output, data_);
      require_writable(output);
    }
    return holds_classifier(model_) ? run_classifier() : run_detector(command);
  }

 private:
  std::string title() const {
    return fmt::format("{} on {}", model_.filename().string(), data_.string());
  }

  Status run_detector(const Command& command) {
    const Detector detector(load_cascade(model_));
    EvaluateOptions options = scan_.resolve(command, detector);
    options.min_overlap = min_overlap_;
    annotations_.vec_size = detector.cascade()->window;
    SceneSet set = read_annotations(data_, annotations_);
    for (const std::string& note : set.notes) say(note);
    bool failed = say_errors(set.problems);
    const Evaluation evaluation =
        evaluate(detector, set.scenes, read_picture, options, progress_bar("evaluating"));
    end_progress();
    failed |= say_errors(evaluation.problems);
    if (evaluation.scenes == 0) return kFailed;

    json_ ? print_json(evaluation, false_counts_) : print_table(evaluation, false_counts_);
    if (!detections_.empty()) {
      const DetectionFields fields{!options.detect.angles.empty()};
      std::string csv = "image," + fields.csv_headings() + "\n";
      for (const Candidate& c : evaluation.candidates)
        csv += csv_path(set.scenes[c.scene].file) + "," + fields.csv(c.detection) + "\n";
      write_file(detections_, csv);
    }
    if (!report_.empty())
      write_file(report_, detection_report(title(), evaluation, set.scenes, read_picture));
    if (failed) say_error("the figures leave out the entries named above");
    return failed ? kFailed : kDone;
  }

  Status run_classifier() const {
    require_option(detections_.empty(),
                   "--detections is for detectors; `predict` writes a classifier's results");
    const Classifier model = load_classifier(model_);
    const LabelledData data = read_labelled_for(model, data_, true, labelled_, read_picture);
    const ClassifierEvaluation evaluation =
        evaluate(model, *data.features, data.labels, scan_.detect.threads);
    json_ ? print_json(evaluation, *model, data.labels.size())
          : print_table(evaluation, *model, data.labels.size());
    if (!report_.empty())
      write_file(report_, classifier_report(title(), model, *data.features, &evaluation));
    return say_errors(data.problems) ? kFailed : kDone;
  }

  fs::path model_;
  fs::path data_;
  fs::path report_;
  fs::path detections_;
  bool json_ = false;
  std::vector<int> false_counts_{0, 3, 10, 31, 50, 167};
  double min_overlap_ = 0.5;
  AnnotationOptions annotations_;
  ScanArguments scan_;
  LabelledOptions labelled_;
};

}  // namespace

Subcommand eval_command() {
  return {"eval", "Measure a detector or a classifier on labelled data",
          "  haarvest eval face.json test/annotations.txt --report report.html\n"
          "  haarvest eval spam.json test.csv",
          std::make_unique<EvalAction>()};
}

}  // namespace haarvest::cli
