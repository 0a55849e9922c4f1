#include "dataset/results.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "base/errors.h"
#include "base/files.h"
#include "base/json.h"
#include "base/text.h"
#include "dataset/table.h"

namespace haarvest {
namespace {

namespace fs = std::filesystem;

/// Finds scenes by the names that another program gave their pictures, in another folder perhaps.
class SceneFinder {
 public:
  explicit SceneFinder(const std::vector<Scene>& scenes) {
    for (std::size_t i = 0; i < scenes.size(); ++i) {
      const std::string path = plain(fs::absolute(scenes[i].file).lexically_normal().string());
      const std::string bare = fs::path(path).replace_extension().string();
      for (const std::string& whole : std::set{path, bare}) {
        for (const std::string& tail : tails_of(whole)) by_tail_[tail].push_back(i);
      }
    }
  }

  /// The scene whose path ends most like `name`. Throws Error if two do.
  std::optional<std::size_t> find(const std::string& name) const {
    for (const std::string& tail : tails_of(plain(name))) {
      const auto found = by_tail_.find(tail);
      if (found == by_tail_.end()) continue;
      if (found->second.size() > 1)
        fail("{} may be any of several pictures; give its folder too", excerpt(name));
      return found->second.front();
    }
    return std::nullopt;
  }

 private:
  static std::string plain(std::string path) {
    std::ranges::replace(path, '\\', '/');
    return lower_case(path);
  }

  /// The longest first.
  static std::vector<std::string> tails_of(const std::string& path) {
    std::vector<std::string> tails{path};
    for (std::size_t at = path.find('/'); at != std::string::npos; at = path.find('/', at + 1))
      tails.push_back(path.substr(at + 1));
    return tails;
  }

  std::map<std::string, std::vector<std::size_t>> by_tail_;
};

class ResultsBuilder {
 public:
  explicit ResultsBuilder(const std::vector<Scene>& scenes) : finder_(scenes) {
    for (std::size_t i = 0; i < scenes.size(); ++i) results_.found.push_back({i});
  }

  void add(const std::string& picture, const ExactBox& box, double score,
           const std::optional<std::string>& class_name) {
    if (box.width < 0 || box.height < 0) fail("the box has a negative width or height");
    const std::optional<std::size_t> scene = finder_.find(picture);
    if (!scene) {
      other_pictures_.insert(picture);
      return;
    }
    const auto [known, is_new] = by_name_.try_emplace(*scene, picture);
    if (fs::path(known->second).lexically_normal() != fs::path(picture).lexically_normal()) {
      fail("{} and {} both pass for one picture of the set; keep only the set's own pictures",
           excerpt(known->second), excerpt(picture));
    }
    Detection detection{Annotation{box.x, box.y, box.width, box.height}.in_pixels({}), score};
    if (class_name) {
      const auto [place, added] = classes_.try_emplace(*class_name, classes_.size());
      if (added) results_.classes.push_back(*class_name);
      detection.class_index = place->second;
    }
    results_.found[*scene].detections.push_back(detection);
    results_.found[*scene].exact_boxes.push_back(box);
    in_pixels_ |= std::max(box.x + box.width, box.y + box.height) > 2;
  }

  Results finish() && {
    if (by_name_.empty() && !other_pictures_.empty())
      fail("names none of the set's pictures, but others such as {}",
           excerpt(*other_pictures_.begin()));
    if (!by_name_.empty() && !in_pixels_)
      fail("its boxes are shares of the picture's size; write them in pixels");
    results_.other_pictures.assign(other_pictures_.begin(), other_pictures_.end());
    return std::move(results_);
  }

 private:
  SceneFinder finder_;
  Results results_;
  std::map<std::string, int> classes_;
  std::map<std::size_t, std::string> by_name_;  ///< What the file calls each scene.
  std::set<std::string> other_pictures_;
  bool in_pixels_ = false;
};

/// The column under the first of these headings that the table has, whatever its spelling.
std::optional<std::size_t> column_of(const Table& table, std::string_view headings) {
  for (const std::string_view heading : split(headings)) {
    for (std::size_t column = 0; column < table.width(); ++column) {
      std::string written = lower_case(table.cell(0, column));
      std::erase_if(written, [](char c) { return c == '_' || c == ' ' || c == '-'; });
      if (written == heading) return column;
    }
  }
  return std::nullopt;
}

void read_table(const Table& table, ResultsBuilder& results) {
  const auto required = [&](std::string_view headings) {
    const std::optional<std::size_t> column =
        table.height() > 0 ? column_of(table, headings) : std::nullopt;
    if (!column) {
      fail("has no column '{}'; results need the headings image,x,y,width,height,score",
           split(headings).front());
    }
    return *column;
  };
  const std::size_t picture = required("image filename file imagepath path imagename imageid");
  const std::size_t score = required("score confidence conf");
  // Beside corners, a width and a height are the picture's.
  const bool corners = column_of(table, "xmax x2 right").has_value();
  const std::array sides{required(corners ? "xmin x1 left" : "x left xmin"),
                         required(corners ? "ymin y1 top" : "y top ymin"),
                         required(corners ? "xmax x2 right" : "width w"),
                         required(corners ? "ymax y2 bottom" : "height h")};
  // YOLO's tables have both a name and a number, which they call the class.
  const std::optional<std::size_t> name = column_of(table, "classname name class label category");
  for (std::size_t row = 1; row < table.height(); ++row) {
    const auto number = [&](std::size_t column) {
      std::string cell(table.cell(row, column));
      if (table.separator() != ',') std::ranges::replace(cell, ',', '.');
      const std::optional<double> value = parse_number(cell);
      if (!value) fail("{} is no number, under {}", excerpt(cell), excerpt(table.cell(0, column)));
      return *value;
    };
    located(fmt::format("line {}", table.line_of(row)), [&] {
      ExactBox box{number(sides[0]), number(sides[1]), number(sides[2]), number(sides[3])};
      if (corners) box = {box.x, box.y, box.width - box.x, box.height - box.y};
      std::optional<std::string> class_name;
      if (name) class_name = table.cell(row, *name);
      if (name && class_name->starts_with('\'')) class_name->erase(0, 1);  // As against formulas.
      results.add(std::string(table.cell(row, picture)), box, number(score), class_name);
    });
  }
}

using NamesById = std::map<std::string, std::string>;

NamesById names_by_id(const JsonValue& set, const char* list, const char* name) {
  NamesById names;
  if (!set.has(list)) return names;
  for (const JsonValue& item : set[list].items()) names[item["id"].word()] = item[name].word();
  return names;
}

void read_coco(const std::vector<JsonValue>& items, const fs::path& coco_file,
               ResultsBuilder& results) {
  NamesById pictures;
  NamesById classes;
  if (!coco_file.empty()) {
    const JsonValue set = JsonValue::parse(read_file(coco_file));
    pictures = names_by_id(set, "images", "file_name");
    classes = names_by_id(set, "categories", "name");
  }
  for (const JsonValue& item : items) {
    // Without a COCO set, tools put the picture's name in place of its number.
    std::string picture = item[item.has("file_name") ? "file_name" : "image_id"].word();
    if (pictures.contains(picture)) picture = pictures[picture];
    const JsonValue category = item["category_id"];
    std::optional<std::string> class_name;
    if (!classes.empty()) {
      if (!classes.contains(category.word())) category.reject("is none of the set's categories");
      class_name = classes[category.word()];
    } else if (category.word() != items.front()["category_id"].word()) {
      category.reject("is a number that only the set's COCO file can name; score against that");
    }
    const std::vector<JsonValue> box = item["bbox"].items(4);
    results.add(picture, {box[0].number(), box[1].number(), box[2].number(), box[3].number()},
                item["score"].number(), class_name);
  }
}

void read_own_json(const std::vector<JsonValue>& pictures, ResultsBuilder& results) {
  for (const JsonValue& picture : pictures) {
    for (const JsonValue& item : picture["detections"].items()) {
      results.add(
          picture["image"].text(),
          {item["x"].number(), item["y"].number(), item["width"].number(), item["height"].number()},
          item["score"].number(),
          item.has("class") ? std::optional(item["class"].text()) : std::nullopt);
    }
  }
}

bool is_json_list(std::string_view text) { return trim(without_bom(text)).starts_with('['); }

}  // namespace

bool holds_results(const fs::path& file) {
  const std::string extension = lower_extension(file);
  if (extension == ".csv" || extension == ".tsv" || extension == ".txt") return true;
  return fs::is_regular_file(file) && is_json_list(read_file(file));
}

Results parse_results(std::string_view text, const std::vector<Scene>& scenes,
                      const fs::path& coco_file) {
  ResultsBuilder results(scenes);
  if (!is_json_list(text)) {
    read_table(Table(text), results);
  } else if (const std::vector<JsonValue> items = JsonValue::parse(text).items(); !items.empty()) {
    items.front().has("detections") ? read_own_json(items, results)
                                    : read_coco(items, coco_file, results);
  }
  return std::move(results).finish();
}

Results read_results(const fs::path& file, const std::vector<Scene>& scenes,
                     const fs::path& coco_file) {
  const std::string text = read_file(file);
  return located(file.string(), [&] { return parse_results(text, scenes, coco_file); });
}

}  // namespace haarvest
