#include "jobs/saved_labels.h"

#include "base/errors.h"
#include "base/files.h"
#include "base/outputs.h"
#include "dataset/formats/formats.h"
#include "haarvest/media.h"
#include "image/turned_box.h"

namespace haarvest {
namespace {

namespace fs = std::filesystem;

std::string named(const std::string& name) { return name.empty() ? kUnnamedClass : name; }

}  // namespace

void SavedLabels::check(bool videos) const {
  require_option(wanted() || !format, "`label_format` needs `save_labels`");
  if (!wanted()) return;
  require_option(!videos, "`save_labels` takes pictures; save a video's frames as pictures first");
  const bool is_file = lower_extension(output) == ".json";
  require_option(!is_file || format.value_or(AnnotationFormat::kCoco) == AnnotationFormat::kCoco,
                 "{}: this label format needs a folder", output.string());
  // What is there may have been corrected by hand since.
  require_vacant(output);
  is_file ? require_writable(output) : void(PendingFolder(output));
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

bool SavedLabels::write(const Legend& legend, const std::string& advice, Observer& observer) {
  const std::size_t gone = std::erase_if(set_.scenes, [&](const Scene& scene) {
    try {
      return read_picture_header(scene.file).size.empty();
    } catch (const Error& error) {
      observer.problem(fmt::format("{}. Its labels are left out", error.what()));
      return true;
    }
  });
  if (set_.scenes.empty()) return gone == 0;
  for (const std::string& name : legend.classes()) set_.classes.push_back(named(name));
  for (const std::string& note :
       write_annotations({&set_, 1}, format.value_or(AnnotationFormat::kCoco), output,
                         read_picture_header, png_copy_of))
    observer.note(note);
  observer.note(fmt::format("Wrote model-labelled boxes for {} to {}. {}",
                            counted(set_.scenes.size(), "picture"), output.string(), advice));
  return gone == 0;
}

std::vector<Scene> read_regions(const fs::path& source, Observer& observer) {
  SceneSet set = read_annotations(
      source, {.split = "all", .read_header = read_picture_header, .takes_unfinished = true});
  observer.note(set.notes.front());
  return std::move(set).checked();
}

}  // namespace haarvest
