#include <fmt/ranges.h>

#include <algorithm>

#include "base/errors.h"
#include "base/files.h"
#include "base/parallel.h"
#include "console.h"
#include "data_arguments.h"
#include "detection_output.h"
#include "eval_output.h"
#include "evaluate/class_matching.h"
#include "haarvest/media.h"
#include "haarvest/results.h"
#include "output.h"
#include "report/evaluation_tables.h"
#include "shared_options.h"
#include "subcommands.h"

namespace haarvest::cli {
namespace {

namespace fs = std::filesystem;

/// A model, or what some detector has found already.
struct Contender {
  fs::path file;
  std::optional<Detector> detector;
  EvaluateOptions options;
  Results results;

  const std::vector<std::string>& classes() const {
    return detector ? detector->cascade()->classes : results.classes;
  }
};

/// Gives each its picture's size, and takes out those whose picture cannot be read.
std::vector<std::string> measure_pictures(const std::vector<Scene>& scenes,
                                          std::vector<SceneDetections>& found) {
  std::vector<std::string> problems(found.size());
  parallel_for(found.size(), [&](std::size_t i) {
    try {
      found[i].picture = scenes[found[i].scene].load(read_picture)->size();
    } catch (const Error& error) {
      problems[i] = error.what();
    }
  });
  std::erase_if(found, [](const SceneDetections& scene) { return scene.picture.empty(); });
  std::erase(problems, "");
  return problems;
}

double least_score(const Results& results) {
  double least = 0;
  for (const SceneDetections& scene : results.found) {
    for (const Detection& detection : scene.detections) least = std::min(least, detection.score);
  }
  return least;
}

Evaluation evaluate(Contender& contender, const std::vector<Scene>& scenes) {
  const EvaluateOptions& options = contender.options;
  if (contender.detector)
    return evaluate(*contender.detector, scenes, read_picture, options, progress_bar("evaluating"));
  Results& results = contender.results;
  std::vector<std::string> problems = measure_pictures(scenes, results.found);
  Evaluation evaluation =
      score_detections(scenes, results.found,
                       {.detector_classes = results.classes,
                        .threshold = options.detect.min_score.value_or(least_score(results)),
                        .min_overlap = options.min_overlap,
                        .classes = options.classes,
                        .one_class = options.one_class});
  evaluation.problems = std::move(problems);
  return evaluation;
}

class EvalAction final : public Action {
 public:
  void declare(Command& command) override {
    command
        .option("model", model_,
                "A detector, a classifier, or any detector's results as CSV or COCO JSON")
        .required();
    command
        .option("data", data_,
                "Annotated pictures for a detector; labelled samples for a classifier")
        .required();
    command.option("--report", report_, "Write an HTML page with the curves and the mistakes");
    command.choice("--format", json_, Names<bool, 2>{{{"table", false}, {"json", true}}},
                   "Of the results [table]");
    command
        .option("--compare", rivals_,
                "Another model, or file of results, to set beside it; may be repeated")
        .one_at_a_time();
    command.group("Scoring a detector");
    command.flag("--one-class", one_class_,
                 "Let any detection match any object, whatever their classes");
    command.option("--detections", detections_,
                   "Write every candidate, also under the threshold, as CSV");
    command.option("--at", false_counts_, "Counts of false detections to give the recall at");
    command.option("--iou", min_overlap_, "The intersection over union that makes a match");
    declare_set(command, annotations_);
    scan_.declare(command);
    command.group("Classifiers");
    declare_labelled_input(command, labelled_);
  }

  Status run(const Command& command) override {
    Outputs outputs;
    for (const fs::path& input : {model_, data_, labelled_.idx_labels}) outputs.protect(input);
    for (const fs::path& rival : rivals_) outputs.protect(rival);
    outputs.add(report_, OutputKind::kReport);
    outputs.add(detections_, OutputKind::kResults);
    for (const fs::path& output : {report_, detections_}) {
      if (!output.empty()) require_writable(output);
    }
    return holds_classifier(model_) ? run_classifier() : run_detectors(command, outputs);
  }

 private:
  std::string title() const {
    return fmt::format("{} on {}", model_.filename().string(), data_.string());
  }

  Status run_detectors(const Command& command, Outputs& outputs) {
    std::vector<Contender> contenders{load(model_, command)};
    for (const fs::path& file : rivals_) contenders.push_back(load(file, command));
    require_option(detections_.empty() || contenders.front().detector,
                   "--detections writes a model's candidates, and {} is no model", model_.string());
    if (const auto& detector = contenders.front().detector;
        detector && detector->cascade().integral())
      annotations_.vec_size = detector->cascade().integral()->window;
    const SceneSet set = read_test_set(data_, annotations_);
    protect(set, outputs);
    for (const std::string& note : set.notes) say(note);
    bool failed = say_errors(set.problems);
    for (Contender& contender : contenders) {
      if (!contender.detector) take_results(contender, set);
    }
    choose_classes(contenders, set.scenes);

    std::vector<NamedEvaluation> evaluations;
    for (Contender& contender : contenders) {
      const std::string name = contender.file.string();
      evaluations.push_back({name, located(name, [&] { return evaluate(contender, set.scenes); })});
      end_progress();
      say_unknown_classes(evaluations.back());
      if (!json_ && rivals_.empty()) continue;  // Its table has them.
      for (const std::string& remark : remarks_on(evaluations.back().evaluation))
        say(fmt::format("{}: {}", name, remark));
    }
    const Evaluation& first = evaluations.front().evaluation;
    failed |= say_errors(first.problems);
    if (first.scenes == 0) return kFailed;
    present(evaluations, set.scenes);
    if (!detections_.empty()) write_detections(contenders.front(), first, set.scenes);
    if (failed) say_error("the figures leave out the entries named above");
    return failed ? kFailed : kDone;
  }

  Contender load(const fs::path& file, const Command& command) const {
    Contender contender{.file = file, .options = {scan_.detect}};
    if (!holds_results(file)) {
      contender.options = scan_.resolve(command, contender.detector.emplace(load_model(file)));
    }
    contender.options.min_overlap = min_overlap_;
    return contender;
  }

  static void take_results(Contender& contender, const SceneSet& set) {
    const auto coco = std::ranges::find_if(set.files, [&](const fs::path& file) {
      const auto lists = [&](const Scene& scene) {
        return scene.origin.starts_with(file.string());
      };
      return lower_extension(file) == ".json" && std::ranges::all_of(set.scenes, lists);
    });
    contender.results =
        read_results(contender.file, set.scenes, coco == set.files.end() ? "" : *coco);
    const std::vector<std::string>& others = contender.results.other_pictures;
    if (others.empty()) return;
    say(fmt::format("{}: passing over {} that the set lacks, such as {}", contender.file.string(),
                    counted(others.size(), "picture"), others.front()));
  }

  /// All are scored on the same classes: those that any of them knows. A file of results does not
  /// tell what its detector looked for in vain, and so answers for every class of the set.
  void choose_classes(std::vector<Contender>& contenders, const std::vector<Scene>& scenes) const {
    const std::vector<std::string> annotated = classes_in(scenes);
    std::vector<std::string> chosen = annotations_.classes;
    bool one_class = one_class_;
    for (const Contender& contender : contenders) {
      if (contender.classes().empty() && !std::exchange(one_class, true) && annotated.size() > 1) {
        say(fmt::format("{} names no classes, so {} count as one; choose with --class",
                        contender.file.string(), fmt::join(annotated, ", ")));
      }
      if (!annotations_.classes.empty() || (contender.detector && contenders.size() == 1)) continue;
      if (!one_class) {
        located(contender.file.string(), [&] { match_classes(scenes, {contender.classes()}); });
      }
      chosen.insert(chosen.end(), contender.classes().begin(), contender.classes().end());
      if (!contender.detector) chosen.insert(chosen.end(), annotated.begin(), annotated.end());
    }
    for (Contender& contender : contenders) {
      contender.options.classes = one_class ? annotations_.classes : chosen;
      contender.options.one_class = one_class;
    }
  }

  static void say_unknown_classes(const NamedEvaluation& detector) {
    const Evaluation& e = detector.evaluation;
    if (e.unknown_classes.empty()) return;
    const bool missed =
        std::ranges::count(e.classes, e.unknown_classes[0], &ClassEvaluation::name) > 0;
    say(fmt::format("{} has no class {}; those objects {}", detector.name,
                    fmt::join(e.unknown_classes, " or "),
                    missed ? "count as missed" : "are left out of the figures"));
  }

  void present(std::span<const NamedEvaluation> all, const std::vector<Scene>& scenes) const {
    if (all.size() > 1) {
      json_ ? print_json(all, scenes, false_counts_) : print_table(all);
      if (report_.empty()) return;
      write_file(report_, comparison_report("Detectors compared on " + data_.string(), all, scenes,
                                            read_picture));
      return;
    }
    const Evaluation& only = all.front().evaluation;
    json_ ? print_json(only, scenes, false_counts_) : print_table(only, scenes, false_counts_);
    if (!report_.empty())
      write_file(report_, detection_report(title(), only, scenes, read_picture));
  }

  void write_detections(const Contender& model, const Evaluation& evaluation,
                        const std::vector<Scene>& scenes) const {
    const DetectionFields fields{Legend(model.detector.value()),
                                 !model.options.detect.angles.empty()};
    std::string csv = "image," + fields.csv_headings() + "\n";
    for (const Candidate& c : evaluation.candidates)
      csv += csv_path(scenes[c.scene].file) + "," + fields.csv(c.detection) + "\n";
    write_file(detections_, csv);
  }

  Status run_classifier() const {
    require_option(detections_.empty(),
                   "--detections is for detectors; `predict` writes a classifier's results");
    require_option(rivals_.empty(), "--compare is for detectors");
    const Classifier model = load_classifier(model_);
    const LabelledData data = read_labelled_for(model, data_, true, labelled_, read_picture);
    say_unread(data_);
    const ClassifierEvaluation evaluation =
        evaluate(model, *data.features, data.labels, scan_.detect.threads);
    json_ ? print_json(evaluation, *model, data.labels.size())
          : print_table(evaluation, *model, data.labels.size());
    if (!report_.empty())
      write_file(report_, classifier_report(title(), model, *data.features, &evaluation));
    return say_errors(data.problems) ? kFailed : kDone;
  }

  fs::path model_;
  std::vector<fs::path> rivals_;
  fs::path data_;
  fs::path report_;
  fs::path detections_;
  bool json_ = false;
  bool one_class_ = false;
  std::vector<int> false_counts_{0, 3, 10, 31, 50, 167};
  double min_overlap_ = 0.5;
  AnnotationOptions annotations_;
  ScanArguments scan_;
  LabelledOptions labelled_;
};

}  // namespace

Subcommand eval_command() {
  return {"eval", "Measure a detector or a classifier on labelled data",
          "  haarvest eval signs.json signs/ --report report.html\n"
          "  haarvest eval cells.json test.json --compare yolo-results.json --report both.html\n"
          "  haarvest eval spam.json test.csv",
          std::make_unique<EvalAction>()};
}

}  // namespace haarvest::cli
