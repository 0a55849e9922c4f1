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
  /// False if a picture has gone since it was searched, and so is left out.
  bool write(const Legend& legend);

 private:
  std::filesystem::path output_;
  std::optional<AnnotationFormat> format_;
  SceneSet set_;
};

}  // namespace haarvest::cli
