#include "base/files.h"
#include "base/outputs.h"
#include "binding.h"
#include "evaluate/causes.h"
#include "haarvest/media.h"
#include "haarvest/report.h"
#include "jobs/train_to_file.h"
#include "rows.h"
#include "train/judge/verdict.h"
#include "train/options.h"

namespace haarvest::python {
namespace {

auto train_cascade(const Scenes& positives, const Scenes& negatives, const nb::dict& keywords,
                   nb::handle view) {
  const Options given(keywords);
  TrainOptions options;
  given.assign_to(describe(options));
  std::filesystem::path output;
  given.read("output", output);
  SceneSet faults{.problems = positives.problems};
  faults.append({.problems = negatives.problems});
  fail_if_any(faults.problems);
  ViewObserver observer(view);
  const TrainCallbacks callbacks{[&](const TrainProgress& progress) {
                                   observer.progress(progress.fraction, progress.activity);
                                   return !observer.cancelled();
                                 },
                                 [&](const std::string& note) { observer.note(note); }};
  const TrainingData data{positives.scenes, negatives.scenes, read_picture, positives.validation,
                          positives.classes};
  const Trainer trainer = [&](const TrainOptions& chosen, const TrainCallbacks& told) {
    return train(data, chosen, told);
  };
  const TrainResult result = observer.watch([&] {
    return output.empty() ? trainer(options, callbacks)
                          : train_to_file(output, options, callbacks, trainer, observer);
  });
  const Cascade model = result.cascade.value();
  std::string ending;
  for (const std::string& line : closing_lines(result, "")) {
    ending += (ending.empty() ? "" : "\n") + spelt_for(FrontEnd::kPython, line);
  }
  return std::tuple{model, ending, result.quality == Quality::kPoor};
}

Evaluation evaluate_detector(const Detector& detector, const SceneSet& set,
                             const nb::dict& keywords, nb::handle view) {
  const Options given(keywords);
  EvaluateOptions options{given.detect_options()};
  given.read("iou", options.min_overlap);
  given.read("classes", options.classes);
  given.read("one_class", options.one_class);
  fail_if_any(set.problems);
  std::filesystem::path report;
  std::string title;
  given.read("report", report);
  given.read("title", title);
  if (!report.empty()) {
    require_replaceable(report, OutputKind::kReport);
    require_writable(report);
  }
  ViewObserver observer(view);
  const auto progress = [&](std::size_t done, std::size_t total) {
    observer.progress(static_cast<double>(done) / static_cast<double>(total), "evaluating");
    return !observer.cancelled();
  };
  return observer.watch([&] {
    Evaluation evaluation = evaluate(detector, set.scenes, read_picture, options, progress);
    fail_if_any(evaluation.problems);
    if (!report.empty() && !observer.cancelled())
      write_file(report, detection_report(title, evaluation, set.scenes, read_picture));
    return evaluation;
  });
}

}  // namespace

void bind_training(nb::module_& module) {
  module.def("require_model_output", [](const std::filesystem::path& file) {
    require_replaceable(file, OutputKind::kDetector);
    require_writable(file);
  });
  module.def("train", train_cascade);
  module.def("evaluate", [](const NamedDetector& detector, const Scenes& set,
                            const nb::dict& keywords, nb::handle view) {
    const Evaluation e = evaluate_detector(detector, set, keywords, view);
    std::vector<std::tuple<double, int, int>> curve;
    curve.reserve(e.curve.size());
    for (const OperatingPoint& p : e.curve)
      curve.emplace_back(p.min_score, p.found, p.false_detections);
    std::vector<std::tuple<std::string, int, int, int, double, double, double, double>> classes;
    classes.reserve(e.classes.size());
    for (const ClassEvaluation& c : e.classes) {
      classes.emplace_back(c.name, c.objects, c.at_threshold.found, c.at_threshold.false_detections,
                           c.recall(), c.precision(), c.ap50, c.ap50_95);
    }
    const OperatingPoint point = e.at_score(e.threshold);
    const std::tuple figures{e.scenes,
                             e.objects.size(),
                             e.threshold,
                             point.found,
                             point.false_detections,
                             e.recall(point),
                             Evaluation::precision(point),
                             e.average_precision(),
                             curve,
                             e.map50(),
                             e.map50_95()};
    const Diagnosis diagnosis = diagnose(e);
    nb::list errors;
    for (const ErrorName& error : kErrorKinds) {
      errors.append(nb::make_tuple(error.key, diagnosis.counts[error.kind],
                                   diagnosis.costs.gains[error.kind]));
    }
    return nb::make_tuple(figures, classes, e.unknown_classes, errors,
                          spelt_for(FrontEnd::kPython, advice_on(e, diagnosis, set.scenes)));
  });
}

}  // namespace haarvest::python
