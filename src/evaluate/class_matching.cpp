#include "evaluate/class_matching.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/errors.h"
#include "base/name_key.h"
#include "base/text.h"

namespace haarvest {

std::optional<int> find_class(const std::vector<std::string>& names, const std::string& name) {
  auto found = std::ranges::find(names, name);
  if (found == names.end())
    found = std::ranges::find(names, caseless_name_key(name), caseless_name_key);
  if (found == names.end()) return std::nullopt;
  return static_cast<int>(found - names.begin());
}

std::vector<std::string> classes_in(const std::vector<Scene>& scenes) {
  std::set<std::string> names;
  for (const Scene& scene : scenes) {
    for (const Annotation& box : scene.annotations) {
      if (!box.ignored && !box.name.empty()) names.insert(box.name);
    }
  }
  return {names.begin(), names.end()};
}

ClassMatching match_classes(const std::vector<Scene>& scenes, const ScoringOptions& options) {
  const std::vector<std::string>& known = options.detector_classes;
  const std::vector<std::string> annotated = classes_in(scenes);
  const auto is_chosen = [&](const std::string& name) {
    return options.classes.empty() || name.empty() || find_class(options.classes, name);
  };
  ClassMatching matching;
  bool unnamed_objects = false;
  for (const Scene& scene : scenes) {
    for (const Annotation& box : scene.annotations) {
      matching.of_annotation_name[box.name] = std::nullopt;
      unnamed_objects |= box.name.empty() && !box.ignored;
    }
  }

  if (options.one_class || known.empty() || unnamed_objects) {
    matching.scored = {""};
    for (auto& [name, index] : matching.of_annotation_name) {
      if (is_chosen(name)) index = 0;
    }
    // A choice that names none of the detector's classes is a choice among the annotations.
    const bool all = std::ranges::none_of(known, is_chosen);
    for (const std::string& name : known)
      matching.of_detector_class.push_back(all || is_chosen(name) ? std::optional(0)
                                                                  : std::nullopt);
    if (known.empty()) matching.of_detector_class = {0};
    return matching;
  }

  for (const std::string& name : known) {
    matching.of_detector_class.emplace_back();
    if (!is_chosen(name)) continue;
    matching.of_detector_class.back() = static_cast<int>(matching.scored.size());
    matching.scored.push_back(name);
  }
  bool any_in_common = annotated.empty();
  for (const std::string& name : annotated) {
    if (find_class(known, name)) {
      any_in_common = true;
    } else if (is_chosen(name)) {
      matching.unknown.push_back(name);
      if (!options.classes.empty() && !find_class(matching.scored, name))
        matching.scored.push_back(name);
    }
  }
  if (!any_in_common && options.classes.empty()) {
    fail(
        "the detector's classes ({}) are none of the annotations' ({}); rename them, or score "
        "them all as one class",
        fmt::join(known, ", "), fmt::join(annotated, ", "));
  }
  if (matching.scored.empty())
    fail("neither the detector nor the annotations have the class {}", excerpt(options.classes[0]));
  for (auto& [name, index] : matching.of_annotation_name) index = find_class(matching.scored, name);
  return matching;
}

}  // namespace haarvest
