#include <algorithm>

#include "base/files.h"
#include "binding.h"

namespace haarvest::python {
namespace {

namespace fs = std::filesystem;

TrainOptions train_options(const Options& given) {
  TrainOptions options;
  given.read("window", options.window);
  given.read("mirror", options.mirror);
  given.read("method", options.method, kMethodNames);
  for (const auto& [word, method] : kMethodOptions) {
    std::string name(word);
    std::replace(name.begin(), name.end(), '-', '_');
    if (!given.has(name.c_str())) continue;
    require_option(options.method.value_or(method) == method, "{} belongs to method='{}'", name,
                   name_in(kMethodNames, method));
    options.method = method;
  }
  given.read("format", options.format, kModelFormatNames);
  given.read("features", options.features, kFeatureTypeNames);
  HaarSet set = HaarSet::kBasic;
  given.read("haar_set", set, kHaarSetNames);
  if (given.has("haar_set")) options.haar.shapes = shapes_of(set);
  given.read(options.boost, options.learner);

  bool jitter = true;
  given.read("jitter", jitter);
  if (!jitter) options.jitter = Jitter::none();
  given.read("shift", options.jitter.shift);
  given.read("zoom", options.jitter.scale);
  given.read("rotation", options.jitter.rotation);
  given.read("perspective", options.jitter.perspective);
  given.read("light", options.jitter.light);

  given.read("stages", options.stage.stages);
  given.read("stage_learners", options.stage.learners);
  given.read("hit_rate", options.stage.hit_rate);
  given.read("false_alarm_rate", options.stage.false_alarm_rate);
  given.read("learners", options.learners);
  given.read("psi", options.psi);
  given.read("miss_rate", options.miss_rate);
  given.read("target_false_alarm_rate", options.target_false_alarm_rate);
  given.read("validation", options.validation_share);
  given.read("positive_samples", options.positives);
  given.read("negative_samples", options.negatives);
  given.read("min_deviation", options.min_deviation);
  given.read("scene_negatives", options.scene_negatives);
  given.read("mining_effort", options.mining_effort);
  given.read("seed", options.seed);
  given.read("threads", options.threads);
  given.read("memory", options.memory_megabytes);
  given.read("time_limit", options.time_limit_seconds);
  given.read("checkpoint", options.checkpoint);
  given.read("resume", options.resume);
  return options;
}

auto train_cascade(const SceneSet& positives, const SceneSet& negatives, nb::handle read,
                   const nb::dict& keywords, nb::handle on_progress, nb::handle on_note) {
  const TrainOptions options = train_options(Options(keywords));
  SceneSet faults{.problems = positives.problems};
  faults.append({.problems = negatives.problems});
  fail_if_any(faults.problems);
  Callbacks python;
  const TrainCallbacks callbacks{
      [&](const TrainProgress& p) { return python.call(on_progress, p.fraction, p.activity); },
      [&](const std::string& note) { python.call(on_note, note); }};
  const TrainingData data{positives.scenes, negatives.scenes, reader_from(read)};
  const TrainResult result = released([&] { return train(data, options, callbacks); });
  python.raise_if_any();
  return std::tuple{result.cascade.value(), result.explanation, result.advice, result.seconds};
}

Evaluation evaluate_detector(const Detector& detector, const SceneSet& set, nb::handle read,
                             const nb::dict& keywords, nb::handle on_progress) {
  const Options given(keywords);
  EvaluateOptions options{given.detect_options()};
  given.read("iou", options.min_overlap);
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

void bind_scenes(nb::module_& module) {
  nb::class_<SceneSet>(module, "Scenes")
      .def(nb::init<>())
      .def_ro("notes", &SceneSet::notes)
      .def("add_annotations",
           [](SceneSet& set, const fs::path& source, const nb::dict& keywords) {
             const Options given(keywords);
             AnnotationOptions options;
             given.read("classes", options.classes);
             given.read("window", options.vec_size);
             set.append(released([&] { return read_annotations(source, options); }));
           })
      .def("add_backgrounds",
           [](SceneSet& set, const fs::path& source) {
             set.append(released([&] { return read_backgrounds(source); }));
           })
      .def("add_crop",
           [](SceneSet& set, const GrayArray& crop, const std::string& name) {
             set.scenes.emplace_back(Scene::of_crop(GrayImage(view_of(crop)))).file = name;
           })
      .def("add_picture",
           [](SceneSet& set, const GrayArray& picture, const std::string& name) {
             set.scenes.emplace_back(Scene::of(GrayImage(view_of(picture)))).file = name;
           })
      .def("add_file", [](SceneSet& set, const fs::path& file) { set.scenes.push_back({file}); })
      .def("add_box", [](SceneSet& set, double x, double y, double width, double height) {
        set.scenes.at(set.scenes.size() - 1).annotations.push_back({x, y, width, height});
      });
}

}  // namespace

void bind_training(nb::module_& module) {
  bind_scenes(module);
  module.def("require_writable", require_writable);
  module.def("train", train_cascade);
  module.def("evaluate", [](const Detector& detector, const SceneSet& set, nb::handle read,
                            const nb::dict& keywords, nb::handle on_progress) {
    const Evaluation e = evaluate_detector(detector, set, read, keywords, on_progress);
    std::vector<std::tuple<double, int, int>> curve;
    curve.reserve(e.curve.size());
    for (const OperatingPoint& p : e.curve)
      curve.emplace_back(p.min_score, p.found, p.false_detections);
    const OperatingPoint point = e.at_score(e.threshold);
    return std::tuple{e.scenes,
                      e.objects.size(),
                      e.threshold,
                      point.found,
                      point.false_detections,
                      e.recall(point),
                      Evaluation::precision(point),
                      e.average_precision(),
                      curve};
  });
}

}  // namespace haarvest::python
