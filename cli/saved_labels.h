#pragma once

#include <filesystem>
#include <optional>
#include <span>

#include "command.h"
#include "haarvest/dataset.h"
#include "haarvest/legend.h"

namespace haarvest::cli {

inline constexpr Names<AnnotationFormat, 3> kAnnotationFormatNames{
    {{"coco", AnnotationFormat::kCoco},
     {"yolo", AnnotationFormat::kYolo},
     {"voc", AnnotationFormat::kVoc}}};

/// Detections as a set that a labelling tool can import, to be corrected there.
class SavedLabels {
 public:
  void declare(Command& command);
  bool wanted() const { return !output_.empty(); }
  const std::filesystem::path& output() const { return output_; }
  /// Throws OptionError now for what could not be written later.
  void check(bool videos) const;
  void add(const std::filesystem::path& picture, std::span<const Detection> found,
           const Legend& legend);
  /// Ends by saying `advice`. False if a picture has gone since it was searched, and so is left
  /// out.
  bool write(const Legend& legend, const std::string& advice);

 private:
  std::filesystem::path output_;
  std::optional<AnnotationFormat> format_;
  SceneSet set_;
};

/// Every picture of a set, with its boxes as they now are, whether or not they were reviewed.
std::vector<Scene> read_regions(const std::filesystem::path& source);

}  // namespace haarvest::cli
