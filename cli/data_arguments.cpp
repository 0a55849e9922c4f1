#include "data_arguments.h"

#include <utility>

#include "base/errors.h"
#include "console.h"
#include "haarvest/media.h"
#include "output.h"

namespace haarvest::cli {

void declare_set(Command& command, AnnotationOptions& options) {
  options.read_header = read_picture_header;
  command.group("Labelled sets");
  command.option("--class", options.classes, "The classes to take; the rest are background [all]");
  command.option("--split", options.split,
                 "The split to take, or all [train; for eval, test or else val]");
  command.option("--pictures", options.pictures, "A folder to search for the labelled pictures");
  command.choice("--unlabelled", options.unlabelled,
                 Names<Unlabelled, 2>{
                     {{"background", Unlabelled::kBackground}, {"skip", Unlabelled::kLeftOut}}},
                 "Pictures without labels [skip; background for a few in a YOLO set]");
  command.flag(
      "--whole-pictures", [&options] { options.crops = Crops::kAlways; },
      "Each picture is one object from edge to edge, whatever labels lie near");
}

void DataArguments::declare(Command& command) {
  command.option("data", unnamed, "Labelled sets (YOLO, COCO, Pascal VOC and others), or crops");
  command.option("--positives", positives, "Another way to name those");
  command.option("--negatives", negatives, "Folders or lists of pictures without the object");
}

TrainingData DataArguments::read(Size window, Outputs& outputs, SceneSet& findings) const {
  std::vector<std::filesystem::path> sets = positives;
  sets.insert(sets.end(), unnamed.begin(), unnamed.end());
  require_option(!sets.empty(), "name the positives: a labelled set, or a folder of crops");
  TrainingData data{.read = read_picture};
  const auto take = [&](SceneSet set, std::vector<Scene>& scenes) {
    protect(set, outputs);
    for (const std::string& note : set.notes) say(note);
    std::move(set.scenes.begin(), set.scenes.end(), std::back_inserter(scenes));
    set.scenes.clear();
    findings.append(std::move(set));
  };
  const auto for_each = [&](const std::vector<std::filesystem::path>& sources, const auto& work) {
    for (const std::filesystem::path& source : sources) {
      outputs.protect(source);
      try {
        work(source);
      } catch (const OptionError&) {
        throw;
      } catch (const Error& error) {
        findings.problems.emplace_back(error.what());
      }
    }
  };
  AnnotationOptions options = annotations;
  options.vec_size = window;
  for_each(sets, [&](const std::filesystem::path& source) {
    TrainingSet set = read_training_set(source, options);
    take(std::move(set.training), data.positives);
    take(std::move(set.validation), data.validation);
  });
  data.classes = findings.classes;
  for_each(negatives, [&](const auto& source) { take(read_backgrounds(source), data.negatives); });
  std::vector<std::filesystem::path> backgrounds;
  backgrounds.reserve(data.negatives.size());
  for (const Scene& scene : data.negatives) backgrounds.push_back(scene.file);
  say_unread_pages(backgrounds);
  return data;
}

TrainingData DataArguments::read(Size window, Outputs& outputs) const {
  SceneSet findings;
  TrainingData data = read(window, outputs, findings);
  fail_if_any(findings.problems);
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
