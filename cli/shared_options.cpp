#include "shared_options.h"

#include <set>

#include "base/errors.h"
#include "console.h"
#include "detect/options.h"
#include "model/describe.h"

namespace haarvest::cli {

Cascade load_model(const std::filesystem::path& name) {
  Cascade model = load_named_model(name);
  if (const std::string why = why_unfinished(model); !why.empty())
    say(fmt::format("{}: {}.", name.string(), why));
  return model;
}

void declare_threads(Command& command, int& threads) {
  OptionList list;
  add_threads(list, threads);
  command.options(list);
}

void declare_labelled_input(Command& command, LabelledOptions& options) {
  command.choice("--header", options.header, Names<bool, 2>{{{"yes", true}, {"no", false}}},
                 "Whether a table's first row names its columns [told from the content]");
  command.option("--labels", options.idx_labels, "The labels of an IDX file [found by its name]");
}

void declare_streams(Command& command, VideoOptions& options) {
  command.group("Streams");
  command.choice("--live", options.live, Names<bool, 2>{{{"yes", true}, {"no", false}}},
                 "Whether to drop frames to keep up [told from the source]");
  command.option("--reconnect", options.reconnect_seconds,
                 "Seconds for which to try to get a lost stream back");
}

void declare_saved_labels(Command& command, SavedLabels& labels) {
  command.option("--save-labels", labels.output,
                 "Write the boxes for a labelling tool: NAME.json, or a new folder");
  command.choice("--label-format", labels.format, kAnnotationFormatNames, "Of those labels [coco]");
}

void declare_scan(Command& command, DetectOptions& options) {
  command.options(describe(options).only(
      {"min-size", "max-size", "scale-factor", "step", "overhang", "threads"}));
}

void declare_search(Command& command, DetectOptions& options) {
  command.options(describe(options).filtered(
      [](const OptionDescriptor& option) { return option.name != "region"; }));
}

void declare_region(Command& command, DetectOptions& options) {
  command.options(describe(options).only({"region"}));
}

void ModelArguments::declare_first(Command& command) {
  command.option("MODEL", first, "A model file, `face`, `face-any-pose`, or a stock cascade's name")
      .required();
}

void ModelArguments::declare_others(Command& command) {
  command.group("Several views");
  command.option("--model", others, "Another model to run in the same pass; may be repeated")
      .one_at_a_time();
  command
      .option("--mirrored", to_mirror, "A model whose mirror image is to be run; may be repeated")
      .one_at_a_time();
}

Detector ModelArguments::load(Cascade (*loader)(const std::filesystem::path&)) const {
  std::vector<Cascade> cascades{loader(first)};
  for (const std::filesystem::path& name : others) cascades.push_back(loader(name));
  for (const std::filesystem::path& name : to_mirror) cascades.push_back(mirrored(loader(name)));
  return Detector::of(std::move(cascades));
}

std::vector<std::string> ModelArguments::names() const {
  const auto list = [&](bool whole_paths) {
    std::vector<std::string> all;
    const auto add = [&](const std::filesystem::path& model, const char* suffix) {
      all.push_back((whole_paths ? model : model.stem()).string() + suffix);
    };
    add(first, "");
    for (const std::filesystem::path& model : others) add(model, "");
    for (const std::filesystem::path& model : to_mirror) add(model, "-mirrored");
    return all;
  };
  if (others.empty() && to_mirror.empty()) return {};
  const std::vector<std::string> stems = list(false);
  return list(std::set(stems.begin(), stems.end()).size() < stems.size());
}

void ScanArguments::declare(Command& command) {
  declare_search(command, detect);
  command.group("As OpenCV does it");
  command.flag("--opencv", like_opencv,
               "Give exactly the boxes of OpenCV's detectMultiScale, scored by neighbours");
  command.option("--min-neighbors", min_neighbors, "With --opencv: its minNeighbors");
}

EvaluateOptions ScanArguments::resolve(const Command& command, const Detector& detector) const {
  if (!like_opencv) {
    require_option(!command.given("--min-neighbors"),
                   "--min-neighbors needs --opencv; our own scan has --min-score");
    for (const Cascade& model : detector.cascades()) validate(detect, model);
    return {detect};
  }
  require_option(!command.given("--step") && !command.given("--overhang"),
                 "OpenCV's scan has no --step or --overhang");
  require_option(detect.angles.empty() && detector.cascades().size() == 1,
                 "OpenCV's scan takes one model and no --angles; leave out --opencv");
  require_integral(detector.cascade(), "OpenCV's scan cannot run");
  const OpenCvOptions options{.scale_factor = detect.scale_factor,
                              .min_neighbors = min_neighbors,
                              .min_size = detect.min_size,
                              .max_size = detect.max_size,
                              .threads = detect.threads,
                              .equalize = detect.equalize,
                              .region = detect.region};
  validate(options);
  return {detect, options};
}

}  // namespace haarvest::cli
