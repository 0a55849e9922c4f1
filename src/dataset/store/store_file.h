#pragma once

// The file in which the labelling page keeps its work.

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "dataset/store/sheet.h"

namespace haarvest::label {

inline constexpr const char* kStoreFile = "haarvest-labels.json";

struct StoredLabels {
  std::vector<std::string> classes;
  std::map<std::string, Sheet> sheets;  ///< By their names.
  /// What the set's other files call a class, as its caseless_name_key, and its name now.
  std::map<std::string, std::string> new_names;
  /// As in Box: the whole file's, and each class's by its name.
  std::string fields;
  std::map<std::string, std::string> class_fields;

  /// Adds a class. If `from` is one, it takes that one's place; the boxes are left as they are.
  void name_class(const std::string& name, const std::string& from = {});
  /// With the classes of its boxes. A sheet that is not begun removes the one of its name.
  void put(Sheet sheet);
};

/// COCO, in which only the pictures that are done and present are `images`. The others are under
/// `unfinished`, which no reader of COCO looks at.
std::string format_store(const StoredLabels& labels,
                         const std::function<bool(const std::string&)>& is_present);
StoredLabels parse_store(std::string_view text);

}  // namespace haarvest::label
