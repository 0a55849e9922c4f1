#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <set>

#include "base/errors.h"
#include "base/text.h"
#include "dataset/folders.h"
#include "dataset/formats/json_labels.h"
#include "dataset/formats/label_studio_brush.h"

namespace haarvest {
namespace {

/// From "/data/upload/1/a%20b.jpg" or "/data/local-files/?d=photos/a.jpg".
std::string path_in(std::string_view address) {
  const std::size_t local = address.find("?d=");
  address = local == std::string_view::npos ? address.substr(0, address.find('?'))
                                            : address.substr(local + 3);
  std::string path;
  for (std::size_t i = 0; i < address.size(); ++i) {
    unsigned char byte = 0;
    const char* digits = address.data() + i + 1;
    const bool escaped = address[i] == '%' && i + 2 < address.size() &&
                         std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    path += escaped ? static_cast<char>(byte) : address[i];
    i += escaped ? 2 : 0;
  }
  return path;
}

/// An upload gets eight hexadecimal digits and a dash in front of its name.
std::string name_before_upload(const std::string& path) {
  const std::string name = path.substr(path.rfind('/') + 1);
  return name.find_first_not_of("0123456789abcdef") == 8 && name[8] == '-' ? name.substr(9) : "";
}

/// In shares of the picture. `value` is in hundredths of it, and `sized` has its size in pixels.
LabelShape studio_shape(const JsonValue& value, const JsonValue& sized) {
  const auto at = [&](const char* key) { return number_at(value, key); };
  const double width = number_at(sized, "original_width");
  const double height = number_at(sized, "original_height");
  if (value.has("rle")) {
    const Size size = stated_size(width, height);
    return brush_shape(numbers_at(value, "rle"), size).scaled(1 / width, 1 / height);
  }
  LabelShape shape = LabelShape::outline(numbers_at(value, "points"));
  for (const JsonValue& vertex : items_at(value, "vertices"))
    shape.add(LabelShape::outline(std::array{number_at(vertex, "x"), number_at(vertex, "y")}));
  if (value.has("radiusX")) {
    shape = LabelShape::ellipse(at("x"), at("y"), at("radiusX"), at("radiusY"));
  } else if (value.has("x")) {
    shape = value.has("height") ? box_in(value) : LabelShape::outline(std::array{at("x"), at("y")});
  }
  if (value.has("rotation") && at("rotation") != 0) {
    const double aspect = width / height;
    shape = shape.scaled(aspect, 1)
                .turned(at("rotation"), at("x") * aspect, at("y"))
                .scaled(1 / aspect, 1);
  }
  return shape.scaled(0.01, 0.01);
}

/// The words under each member whose name ends so; of a taxonomy's path, the last.
std::vector<std::string> words_under(const JsonValue& value, std::string_view ending) {
  std::vector<std::string> words;
  for (const auto& [key, member] : value.members()) {
    if (!key.ends_with(ending) || !member.is_list()) continue;
    for (const JsonValue& item : member.items()) {
      const std::vector<JsonValue> path = item.is_list() ? item.items() : std::vector{item};
      if (!path.empty()) words.emplace_back(trim(path.back().word()));
    }
  }
  return words;
}

/// A region is written once for each tool that says something of it: its shape, label or text.
class Regions {
 public:
  void add(const JsonValue& value, const JsonValue& result) {
    if (!value.is_object()) return;
    const std::vector<std::string> labels = words_under(value, "labels");
    const auto has = [&](const char* key) { return value.has(key); };
    const bool is_drawn = std::ranges::any_of(
        std::array{"x", "points", "vertices", "rle", "imageDataURL", "sequence"}, has);
    const bool is_on_text = value.has("start") && value.has("end");
    if (is_on_text || (!is_drawn && labels.empty() && !result.has("id"))) return;
    Annotation box = studio_shape(value, result).bounds();
    box.relative = true;
    // JSON-MIN has no ids.
    const std::string id = result.has("id")
                               ? result["id"].word()
                               : fmt::format("{} {} {} {}", box.x, box.y, box.width, box.height);
    const auto [place, is_new] = places_.try_emplace(id, regions_.size());
    Region& region = is_new ? regions_.emplace_back() : regions_[place->second];
    if (!region.box || std::isnan(region.box->x)) {
      if (is_drawn || !labels.empty()) region.box = box;
      region.is_point = value.has("x") && !value.has("height") && !value.has("radiusX");
    }
    add_new(labels, region.labels);
    for (const char* key : {"choices", "taxonomy"})
      add_new(words_under(value, key), region.choices);
    if (is_drawn) pictures_.insert(word_at(result, {"to_name"}) + word_at(result, {"item_index"}));
  }

  void put_into(Entry& entry, Labels& labels) {
    for (Region& region : regions_) {
      if (!region.box) continue;  // A choice about the whole picture.
      region.box->ignored = std::erase_if(region.choices, is_ignoring) > 0;
      const std::vector<std::string>& names =
          region.labels.empty() ? region.choices : region.labels;
      if (!names.empty()) region.box->name = names.front();
      if (names.size() > 1 && labels.notes.empty()) {
        labels.notes.push_back(
            fmt::format("{}: a region has the labels {}. Of several, the first counts",
                        entry.origin, some_of(names)));
      }
      (region.is_point ? entry.points_and_lines : entry.boxes).push_back(*region.box);
    }
    if (pictures_.size() > 1)
      entry.bad_boxes.push_back({"", entry.origin + ": has regions on several pictures"});
  }

 private:
  struct Region {
    std::optional<Annotation> box;
    bool is_point = false;
    std::vector<std::string> labels;
    std::vector<std::string> choices;
  };

  std::vector<Region> regions_;
  std::map<std::string, std::size_t> places_;
  std::set<std::string> pictures_;
};

/// Of several people's work on a task, the last counts, unless one is marked as the truth.
std::optional<Regions> regions_of_task(const JsonValue& task) {
  std::optional<JsonValue> chosen;
  for (const JsonValue& work :
       items_at(task, task.has("completions") ? "completions" : "annotations")) {
    const auto rank = [](const JsonValue& one) {
      return std::pair(flag_at(one, "ground_truth"), word_at(one, {"updated_at"}));
    };
    if (!flag_at(work, "was_cancelled") && (!chosen || rank(work) >= rank(*chosen))) chosen = work;
  }
  if (!chosen) return std::nullopt;
  Regions regions;
  for (const JsonValue& result : items_at(*chosen, "result")) {
    if (result.has("value")) regions.add(result["value"], result);
  }
  return regions;
}

/// The JSON-MIN export has the regions in lists under the names that the project gave its tools.
Regions regions_of_short_task(const JsonValue& task) {
  Regions regions;
  for (const auto& [key, member] : task.members()) {
    for (const JsonValue& value : member.is_list() ? member.items() : std::vector<JsonValue>{})
      regions.add(value, value);
  }
  return regions;
}

std::string picture_of(const JsonValue& task) {
  std::string picture;
  for (const auto& [key, member] : (task.has("data") ? task["data"] : task).members()) {
    if (!member.is_text()) continue;
    const std::string path = path_in(member.text());
    if (key == "image" || (picture.empty() && is_picture_name(path))) picture = path;
  }
  if (picture.empty()) task.reject("names no picture");
  return picture;
}

Labels parse_label_studio(const LabelSource& source) {
  Labels labels;
  std::map<std::string, std::size_t> places;
  std::size_t number = 0;
  for (const JsonValue& task : parse_label_json(source.text).items()) {
    Entry entry{.picture = picture_of(task),
                .origin = fmt::format("{}: [{}]", source.file.string(), number++)};
    entry.other_name = name_before_upload(entry.picture);
    std::optional<Regions> regions =
        task.has("data") ? regions_of_task(task) : regions_of_short_task(task);
    if (regions) regions->put_into(entry, labels);
    entry.labelled = task.has("data") ? regions.has_value()
                                      : task.has("annotation_id") || !entry.boxes.empty() ||
                                            !entry.points_and_lines.empty();
    // JSON-MIN repeats a task for each person's work on it.
    const auto [place, is_new] = places.try_emplace(entry.picture, labels.entries.size());
    if (is_new || entry.labelled)
      (is_new ? labels.entries.emplace_back() : labels.entries[place->second]) = std::move(entry);
  }
  return labels;
}

bool is_label_studio(const Content& content) {
  return content.text.starts_with('[') &&
         ((content.has_key("data") && content.has_key("result")) ||
          content.has_key("original_width") || content.has_key("rectanglelabels") ||
          content.has_key("polygonlabels"));
}

}  // namespace

constexpr LabelFormat kLabelStudio{"Label Studio", is_label_studio, parse_label_studio};

}  // namespace haarvest
