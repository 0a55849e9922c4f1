#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "haarvest/count.h"
#include "output.h"

namespace haarvest::cli {

/// What is written of a detection: its box and score, then what the search makes worth telling.
struct DetectionFields {
  Legend legend;  ///< With the models' names, if there are several.
  bool angle = false;
  bool verdict = false;  ///< Whole pictures were scored, and one under 0 is rejected.

  std::string csv_headings() const;
  std::string csv(const Detection& detection) const;
  /// The members of an object, without its braces.
  std::string json(const Detection& detection) const;
};

/// Prints each picture's or frame's detections as they come, or with `counts` how many there are.
class DetectionPrinter {
 public:
  struct Layout {
    Format format = Format::kTable;
    bool counts = false;
    bool frames = false;
    std::size_t name_width = 0;
    std::vector<int> classes;  ///< Those to count, among the legend's.
    std::vector<Zone> zones;   ///< Each gets counts of its own, in place of the whole picture's.
  };

  DetectionPrinter(DetectionFields fields, const Layout& layout);

  void print(const std::string& source, std::optional<std::size_t> frame,
             std::span<const Detection> found);
  void finish() const;

 private:
  /// Of a table's columns after the name, and the cells that stand under them.
  std::vector<std::string> headings() const;
  std::vector<std::string> cells(const Detection& detection, const std::string& frame) const;
  /// Of the chosen classes, in the zone, or in the whole picture if that is null.
  std::vector<std::string> counts_in(const Zone* zone, std::span<const Detection> found) const;
  void print_counts(const std::string& source, const std::string& frame,
                    std::span<const Detection> found) const;
  std::size_t width_of(std::size_t column) const;
  void print_row(const std::string& name, const std::vector<std::string>& cells) const;
  std::string json_member(std::span<const Detection> found) const;

  DetectionFields fields_;
  Layout layout_;
  std::vector<std::string> headings_;
  const char* separator_ = "";
};

}  // namespace haarvest::cli
