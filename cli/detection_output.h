#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "haarvest/detect.h"
#include "output.h"

namespace haarvest::cli {

/// What is written of a detection: its box and score, then what the search makes worth telling.
struct DetectionFields {
  bool angle = false;
  std::vector<std::string> models;  ///< Their names, if there are several.

  std::string csv_headings() const;
  std::string csv(const Detection& detection) const;
  /// The members of an object, without its braces.
  std::string json(const Detection& detection) const;
};

/// Prints each picture's or frame's detections as they come.
class DetectionPrinter {
 public:
  DetectionPrinter(Format format, DetectionFields fields, std::size_t name_width, bool frames);

  void print(const std::filesystem::path& source, std::optional<std::size_t> frame,
             std::span<const Detection> found);
  void finish() const;

 private:
  /// The cells are the name, the box, the score, the angle, the frame and the model.
  void print_table_row(const std::vector<std::string>& cells) const;

  Format format_;
  DetectionFields fields_;
  std::size_t name_width_;
  bool frames_;
  const char* separator_ = "";
};

}  // namespace haarvest::cli
