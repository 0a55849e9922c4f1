// The VGG Image Annotator's exports and projects, versions 1 and 2.

#include <cmath>
#include <set>

#include "base/errors.h"
#include "base/text.h"
#include "dataset/formats/json_labels.h"
#include "image/warp.h"

namespace haarvest {
namespace {

/// Lists are written as arrays or as objects.
std::vector<JsonValue> values_of(const JsonValue& list) {
  if (list.is_list()) return list.items();
  std::vector<JsonValue> values;
  for (const auto& member : list.members()) values.push_back(member.second);
  return values;
}

LabelShape via_shape(const JsonValue& shape) {
  if (shape.has("all_points_x")) {
    const std::vector<double> xs = numbers_at(shape, "all_points_x");
    const std::vector<double> ys = numbers_at(shape, "all_points_y");
    std::vector<double> points;
    for (std::size_t i = 0; i < xs.size() && xs.size() == ys.size(); ++i) {
      points.insert(points.end(), {xs[i], ys[i]});
    }
    return LabelShape::outline(points);
  }
  if (!shape.has("cx")) return box_in(shape);
  const double rx = number_at(shape, shape.has("r") ? "r" : "rx");
  const double ry = number_at(shape, shape.has("r") ? "r" : "ry");
  const double turn = shape.has("theta") ? number_at(shape, "theta") : 0;
  return LabelShape::ellipse(number_at(shape, "cx"), number_at(shape, "cy"), rx, ry)
      .turned(turn / radians(1));
}

/// An attribute's text, or the options that are ticked in it.
std::vector<std::string> words_of(const JsonValue& value) {
  if (value.is_text() || value.is_number()) return {std::string(trim(value.word()))};
  std::vector<std::string> words;
  if (!value.is_object()) return words;
  for (const auto& member : value.members()) {
    if (flag_at(value, member.first.c_str())) words.emplace_back(trim(member.first));
  }
  return words;
}

/// Users name their own attributes: a likely name goes first, and else the first that is filled in.
void describe(const JsonValue& attributes, Annotation& box, std::set<std::string>& used,
              std::set<std::string>& filled) {
  box.ignored = has_ignoring_flag(attributes);
  int best = -1;
  std::string chosen;
  for (const auto& [key, value] : attributes.members()) {
    std::vector<std::string> words = words_of(value);
    if (value.is_object()) box.ignored |= std::erase_if(words, is_ignoring) > 0;
    if (is_ignoring(key) || words.empty() || words.front().empty()) continue;
    filled.insert(key);
    const bool says_little =
        is_among(lower_case(words.front()), {"yes", "no", "true", "false", "unknown"});
    const int rank = says_little                                                         ? 0
                     : is_among(lower_case(key), {"class", "label", "category", "type"}) ? 2
                                                                                         : 1;
    if (rank <= best) continue;
    best = rank;
    box.name = words.front();
    chosen = key;
  }
  if (best >= 0) used.insert(chosen);
}

Labels parse_via(const LabelSource& source) {
  const JsonValue root = parse_label_json(source.text);
  Labels labels;
  std::set<std::string> used;
  std::set<std::string> filled;
  for (const JsonValue& image :
       values_of(root.has("_via_img_metadata") ? root["_via_img_metadata"] : root)) {
    Entry entry{.picture = image["filename"].word()};
    entry.origin = fmt::format("{}: {}", source.file.string(), excerpt(entry.picture));
    for (const JsonValue& region : values_of(image["regions"])) {
      const JsonValue shape = region["shape_attributes"];
      const bool is_point = word_at(shape, {"name"}) == "point";
      Annotation box =
          (is_point ? LabelShape::centred(number_at(shape, "cx"), number_at(shape, "cy"), 0, 0)
                    : via_shape(shape))
              .bounds();
      if (region.has("region_attributes")) describe(region["region_attributes"], box, used, filled);
      (is_point ? entry.points_and_lines : entry.boxes).push_back(box);
    }
    // Every picture that was ever opened is listed.
    entry.labelled = !entry.boxes.empty() || !entry.points_and_lines.empty();
    labels.entries.push_back(std::move(entry));
  }
  if (filled.size() > 1) {
    labels.notes.push_back(
        fmt::format("{}: of the attributes {}, taking the classes from {}", source.file.string(),
                    some_of({filled.begin(), filled.end()}), some_of({used.begin(), used.end()})));
  }
  return labels;
}

}  // namespace

constexpr LabelFormat kVia{"VIA", [](const Content& c) { return c.has_key("shape_attributes"); },
                           parse_via};

}  // namespace haarvest
