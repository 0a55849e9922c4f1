#include "base/files.h"
#include "base/outputs.h"
#include "binding.h"
#include "train/judge/verdict.h"
#include "train/options.h"

namespace haarvest::python {
namespace {

TrainOptions train_options(const Options& given) {
  TrainOptions options;
  given.assign_to(describe(options));
  given.read("checkpoint", options.checkpoint);
  return options;
}

auto train_cascade(const Scenes& positives, const Scenes& negatives, nb::handle read,
                   const nb::dict& keywords, nb::handle on_progress, nb::handle on_note) {
  const TrainOptions options = train_options(Options(keywords));
  SceneSet faults{.problems = positives.problems};
  faults.append({.problems = negatives.problems});
  fail_if_any(faults.problems);
  Callbacks python;
  const TrainCallbacks callbacks{
      [&](const TrainProgress& p) { return python.call(on_progress, p.fraction, p.activity); },
      [&](const std::string& note) { python.call(on_note, spelt_for(FrontEnd::kPython, note)); }};
  const TrainingData data{positives.scenes, negatives.scenes, reader_from(read),
                          positives.validation, positives.classes};
  TrainResult result = released([&] { return train(data, options, callbacks); });
  python.raise_if_any();
  const Cascade model = result.cascade.value();
  std::string ending;
  for (const std::string& line : closing_lines(result, "")) {
    ending += (ending.empty() ? "" : "\n") + spelt_for(FrontEnd::kPython, line);
  }
  return std::tuple{model, ending, result.quality == Quality::kPoor,
                    result.stop == StopReason::kTimeLimit};
}

Evaluation evaluate_detector(const Detector& detector, const SceneSet& set, nb::handle read,
                             const nb::dict& keywords, nb::handle on_progress) {
  const Options given(keywords);
  EvaluateOptions options{given.detect_options()};
  given.read("iou", options.min_overlap);
  given.read("classes", options.classes);
  given.read("one_class", options.one_class);
  fail_if_any(set.problems);
  Callbacks python;
  const auto progress = [&](std::size_t done, std::size_t total) {
    return python.call(on_progress, static_cast<double>(done) / static_cast<double>(total),
                       "evaluating");
  };
  Evaluation evaluation = released(
      [&] { return evaluate(detector, set.scenes, reader_from(read), options, progress); });
  python.raise_if_any();
  fail_if_any(evaluation.problems);
  return evaluation;
}

}  // namespace

void bind_training(nb::module_& module) {
  module.def("require_model_output", [](const std::filesystem::path& file) {
    require_replaceable(file, OutputKind::kDetector);
    require_writable(file);
  });
  module.def("train", train_cascade);
  module.def("evaluate", [](const Detector& detector, const Scenes& set, nb::handle read,
                            const nb::dict& keywords, nb::handle on_progress) {
    const Evaluation e = evaluate_detector(detector, set, read, keywords, on_progress);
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
    return std::tuple{figures, classes, e.unknown_classes};
  });
}

}  // namespace haarvest::python
