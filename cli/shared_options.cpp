#include "shared_options.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/errors.h"
#include "base/text.h"
#include "console.h"
#include "haarvest/media.h"

namespace haarvest::cli {
namespace {

/// Empty unless every part is a number.
std::vector<double> numbers_in(const std::string& text, std::string_view separators) {
  std::vector<double> numbers;
  for (const std::string_view part : split(text, separators)) {
    const std::optional<double> number = parse_number(trim(part));
    if (!number) return {};
    numbers.push_back(*number);
  }
  return numbers;
}

std::vector<double> parse_angles(const std::string& text) {
  const std::vector<double> numbers = numbers_in(text, ":");
  require_option(numbers.size() == 1 || numbers.size() == 3,
                 "--angles: {} is no range; write FROM:TO:STEP in degrees, as in -45:45:15",
                 excerpt(text));
  return numbers.size() == 1 ? numbers : angle_range(numbers[0], numbers[1], numbers[2]);
}

Rect parse_region(const std::string& text) {
  const std::vector<double> numbers = numbers_in(text, ", ");
  const auto is_whole = [](double n) { return std::abs(n) <= 1e8 && n == std::floor(n); };
  require_option(numbers.size() == 4 && std::all_of(numbers.begin(), numbers.end(), is_whole) &&
                     numbers[2] > 0 && numbers[3] > 0,
                 "--region: {} is no box; write X,Y,WIDTH,HEIGHT in pixels, as in 0,200,640,280",
                 excerpt(text));
  const auto at = [&](std::size_t i) { return static_cast<int>(numbers[i]); };
  return {at(0), at(1), at(2), at(3)};
}

}  // namespace

void declare_threads(Command& command, int& threads) {
  command.option("--threads", threads, "Threads to use [all cores]; results do not depend on it")
      .automatic();
}

void declare_classes(Command& command, AnnotationOptions& options) {
  command.option("--class", options.classes,
                 "The annotation classes that count as the object [all]");
}

void declare_haar(Command& command, HaarOptions& haar) {
  std::vector<std::string> allowed;
  for (const auto& entry : kHaarSetNames) allowed.emplace_back(entry.first);
  for (const auto& entry : kShapeNames) allowed.emplace_back(entry.first);
  const auto take = [&haar, first = std::make_shared<bool>(true)](const std::string& word) {
    if (std::exchange(*first, false)) haar.shapes.clear();
    if (const auto shape = value_in(kShapeNames, word)) haar.shapes.push_back(*shape);
    if (const auto set = value_in(kHaarSetNames, word)) {
      for (const HaarShape shape : shapes_of(*set)) haar.shapes.push_back(shape);
    }
  };
  command.words(
      "--shapes", allowed, take,
      "Haar shapes: basic, core or all, or a list of x2, y2, x3, y3, checker, x4, y4, centre and "
      "tilted-x2 .. tilted-y4 [basic]",
      true);
  command.flag("--free-middle", haar.free_middle,
               "Give the middle bar of x3 and y3 a width of its own");
}

void declare_boosting(Command& command, BoostOptions& boost, LearnerOptions& learner,
                      const std::string& default_learner) {
  command.group("Boosting");
  command.choice("--boost", boost.algorithm, kBoostingNames, "The algorithm [gentle]");
  command.choice("--learner", learner.kind, kLearnerNames,
                 "The weak learner [" + default_learner + "]");
  command.option("--depth", learner.depth, "Depth of trees").automatic();
  command.option("--bins", learner.bins, "Count of bins").automatic();
  command.flag("--exact", learner.exact, "Search every feature and threshold; slow");
  command.option(
      "--learning-rate", boost.learning_rate,
      "Scales each new learner [1; 0.4 in a cascade of bins, 0.25 for gentle trees on images]");
  command.option("--weight-trim", boost.weight_trim,
                 "Fit on the heaviest samples that hold this share of the weight");
  command.option("--delta", boost.tcacu_delta,
                 "TCAcu: no correction within this of an error of 1/2");
  command.option("--jmax", boost.tcacu_corrections, "TCAcu: the most corrections a round");
}

void declare_labelled_input(Command& command, LabelledOptions& options) {
  command.choice("--header", options.header, Names<bool, 2>{{{"yes", true}, {"no", false}}},
                 "Whether a table's first row names its columns [told from the content]");
  command.option("--labels", options.idx_labels, "The labels of an IDX file [found by its name]");
}

void declare_scan(Command& command, DetectOptions& options) {
  command.group("Scan");
  command.option("--scale-factor", options.scale_factor, "Ratio between neighbouring box sizes");
  command.option("--min-size", options.min_size, "Smallest box [the model's window]");
  command.option("--max-size", options.max_size, "Largest box [no limit]");
  command
      .option("--step", options.step,
              "Distance between windows, 1 or 2 [2 for small boxes, 1 for large]")
      .automatic();
  command.option("--overhang", options.overhang, "Share of a box that may lie outside the picture");
  declare_threads(command, options.threads);
}

void declare_search(Command& command, DetectOptions& options) {
  declare_scan(command, options);
  command.option("--min-score", options.min_score,
                 "Least score to report [the model's]; 0 gives every candidate");
  command.parsed(
      "--angles", "FROM:TO:STEP",
      [&](const std::string& text) { options.angles = parse_angles(text); },
      "Turns of the object to search for, in degrees clockwise [upright]");
  command.flag("--equalize", options.equalize, "Equalise the contrast first, for dim pictures");
}

void declare_region(Command& command, DetectOptions& options) {
  command.parsed(
      "--region,--roi", "X,Y,W,H",
      [&](const std::string& text) { options.region = parse_region(text); },
      "Search only this part [all]");
}

void ModelArguments::declare_first(Command& command) {
  command.option("MODEL", first, "A model file, `face`, or a stock cascade's name").required();
}

void ModelArguments::declare_others(Command& command) {
  command.group("Several views");
  command.option("--model", others, "Another model to run in the same pass; may be repeated")
      .one_at_a_time();
  command
      .option("--mirrored", to_mirror, "A model whose mirror image is to be run; may be repeated")
      .one_at_a_time();
}

Detector ModelArguments::load() const {
  std::vector<Cascade> cascades{load_cascade(first)};
  for (const std::filesystem::path& name : others) cascades.push_back(load_cascade(name));
  for (const std::filesystem::path& name : to_mirror)
    cascades.push_back(mirrored(load_cascade(name)));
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
  command.flag("--opencv", like_opencv,
               "Give exactly the boxes of OpenCV's detectMultiScale, scored by neighbours");
  command.option("--min-neighbors", min_neighbors, "With --opencv: its minNeighbors");
}

EvaluateOptions ScanArguments::resolve(const Command& command, const Detector& detector) const {
  if (!like_opencv) {
    require_option(!command.given("--min-neighbors"),
                   "--min-neighbors needs --opencv; our own scan has --min-score");
    for (const Cascade& model : detector.cascades()) validate(detect, model->window);
    return {detect};
  }
  require_option(!command.given("--step") && !command.given("--overhang"),
                 "OpenCV's scan has no --step or --overhang");
  require_option(detect.angles.empty() && detector.cascades().size() == 1,
                 "OpenCV's scan takes one model and no --angles; leave out --opencv");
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

Option DataArguments::declare(Command& command) {
  const Option option = command.option(
      "--positives", positives,
      "Annotations (OpenCV info or .vec, Pascal VOC, YOLO, COCO, imglab), or folders of crops");
  command.option("--negatives", negatives, "Folders or lists of pictures without the object");
  declare_classes(command, annotations);
  return option;
}

TrainingData DataArguments::read(Size window, std::vector<std::string>& problems) const {
  const auto read_all = [&](const std::vector<std::filesystem::path>& sources,
                            const auto& read_one) {
    SceneSet set;
    for (const std::filesystem::path& source : sources) {
      try {
        set.append(read_one(source));
      } catch (const Error& error) {
        set.problems.emplace_back(error.what());
      }
    }
    for (const std::string& note : set.notes) say(note);
    problems.insert(problems.end(), set.problems.begin(), set.problems.end());
    return std::move(set.scenes);
  };
  const AnnotationOptions options{annotations.classes, window};
  return {
      read_all(positives, [&](const auto& source) { return read_annotations(source, options); }),
      read_all(negatives, read_backgrounds), read_picture};
}

TrainingData DataArguments::read(Size window) const {
  std::vector<std::string> problems;
  TrainingData data = read(window, problems);
  fail_if_any(problems);
  return data;
}

std::vector<Scene> accept(SceneSet set) {
  for (const std::string& note : set.notes) say(note);
  return std::move(set).checked();
}

std::vector<Scene> accept_what_there_is(SceneSet set) {
  if (!set.scenes.empty()) {
    for (const std::string& problem : std::exchange(set.problems, {}))
      say("Passing over " + problem);
  }
  return accept(std::move(set));
}

}  // namespace haarvest::cli
