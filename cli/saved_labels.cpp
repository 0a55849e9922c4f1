#include "saved_labels.h"

#include "base/errors.h"
#include "base/files.h"
#include "base/outputs.h"
#include "console.h"
#include "haarvest/media.h"
#include "image/turned_box.h"

namespace haarvest::cli {
namespace {

namespace fs = std::filesystem;

std::string named(const std::string& name) { return name.empty() ? "object" : name; }

}  // namespace

void SavedLabels::declare(Command& command) {
  command.option("--save-labels", output_,
                 "Write the boxes for a labelling tool: NAME.json, or a new folder");
  command.choice("--label-format", format_, kAnnotationFormatNames, "Of those labels [coco]");
}

void SavedLabels::check(bool videos) const {
  require_option(wanted() || !format_, "--label-format needs --save-labels");
  if (!wanted()) return;
  require_option(!videos, "--save-labels takes pictures; save a video's frames as pictures first");
  const bool is_file = lower_extension(output_) == ".json";
  require_option(!is_file || format_.value_or(AnnotationFormat::kCoco) == AnnotationFormat::kCoco,
                 "{}: this label format needs a folder", output_.string());
  // What is there may have been corrected by hand since.
  require_vacant(output_);
  is_file ? require_writable(output_) : void(PendingFolder(output_));
}

void SavedLabels::add(const fs::path& picture, std::span<const Detection> found,
                      const Legend& legend) {
  if (!wanted()) return;
  Scene& scene = set_.scenes.emplace_back(Scene{.file = picture, .model_labelled = true});
  for (const Detection& detection : found) {
    const Rect box =
        detection.angle == 0 ? detection.box : TurnedBox{detection.box, detection.angle}.bounds();
    scene.annotations.push_back({1.0 * box.x, 1.0 * box.y, 1.0 * box.width, 1.0 * box.height, false,
                                 false, named(legend.name_of(detection)),
                                 legend.is_confidence(detection) ? detection.score : 0});
  }
}

bool SavedLabels::write(const Legend& legend, const std::string& advice) {
  const std::size_t gone = std::erase_if(set_.scenes, [](const Scene& scene) {
    try {
      return read_picture_header(scene.file).size.empty();
    } catch (const Error& error) {
      return say_errors({fmt::format("{}. Its labels are left out", error.what())});
    }
  });
  if (set_.scenes.empty()) return gone == 0;
  for (const std::string& name : legend.classes()) set_.classes.push_back(named(name));
  const AnnotationFormat format = format_.value_or(AnnotationFormat::kCoco);
  for (const std::string& note :
       write_annotations({&set_, 1}, format, output_, read_picture_header, png_copy_of))
    say(note);
  say(fmt::format("Wrote model-labelled boxes for {} to {}. {}",
                  counted(set_.scenes.size(), "picture"), output_.string(), advice));
  return gone == 0;
}

std::vector<Scene> read_regions(const fs::path& source) {
  SceneSet set = read_annotations(
      source, {.split = "all", .read_header = read_picture_header, .takes_unfinished = true});
  say(set.notes.front());
  return std::move(set).checked();
}

}  // namespace haarvest::cli
