#pragma once

#include <filesystem>
#include <optional>
#include <span>

#include "haarvest/dataset.h"
#include "haarvest/legend.h"
#include "jobs/observer.h"
#include "options/words.h"

namespace haarvest {

inline constexpr Names<AnnotationFormat, 3> kAnnotationFormatNames{
    {{"coco", AnnotationFormat::kCoco},
     {"yolo", AnnotationFormat::kYolo},
     {"voc", AnnotationFormat::kVoc}}};

/// Detections as a set that a labelling tool can import, to be corrected there.
class SavedLabels {
 public:
  std::filesystem::path output;  ///< NAME.json, or a new folder. Empty if none are wanted.
  std::optional<AnnotationFormat> format;

  bool wanted() const { return !output.empty(); }
  /// Throws OptionError now for what could not be written later.
  void check(bool videos) const;
  void add(const std::filesystem::path& picture, std::span<const Detection> found,
           const Legend& legend);
  /// Ends by saying `advice`. False if a picture has gone since it was searched, and so is left
  /// out.
  bool write(const Legend& legend, const std::string& advice, Observer& observer);

 private:
  SceneSet set_;
};

/// Every picture of a set, with its boxes as they now are, whether or not they were reviewed.
std::vector<Scene> read_regions(const std::filesystem::path& source, Observer& observer);

}  // namespace haarvest
