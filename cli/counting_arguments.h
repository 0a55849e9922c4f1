#pragma once

// What `detect` and `track` are told to count, and where.

#include <string>
#include <vector>

#include "command.h"
#include "haarvest/count.h"
#include "haarvest/media.h"

namespace haarvest::cli {

/// --class
class ClassChoice {
 public:
  void declare(Command& command);
  /// Throws OptionError for a name that the models lack.
  void resolve(const Legend& legend);

  /// Among the legend's classes, in their order. Without the option it is all of them.
  const std::vector<int>& indices() const { return indices_; }
  bool has(int class_index) const;

 private:
  std::vector<std::string> names_;
  std::vector<int> indices_;
};

/// --line and --zone
class ZoneArguments {
 public:
  void declare_lines(Command& command);
  void declare_polygons(Command& command);
  /// The lines first. Throws OptionError for a bad one.
  std::vector<Zone> parse() const;

 private:
  std::vector<std::string> lines_;
  std::vector<std::string> polygons_;
};

/// Adds its outline with the label, and for a line an arrow that points forward.
void add_marks(const Zone& zone, const std::string& label, Size picture, std::vector<Mark>& marks);

}  // namespace haarvest::cli
