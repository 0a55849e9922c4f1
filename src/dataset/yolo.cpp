#include <algorithm>
#include <cmath>

#include "base/errors.h"
#include "base/files.h"
#include "base/text.h"
#include "dataset/formats.h"
#include "dataset/paths.h"

namespace haarvest {
namespace {

namespace fs = std::filesystem;

/// Beside the picture as Darknet keeps it, or under labels/ in place of images/.
std::optional<fs::path> label_file_of(fs::path picture) {
  picture.replace_extension(".txt");
  std::string twin = "/" + picture.generic_string();
  if (const std::size_t at = twin.rfind("/images/"); at != std::string::npos) {
    twin.replace(at, 8, "/labels/");
  }
  for (const fs::path& file : {picture, fs::path(twin.substr(1))}) {
    std::error_code ignored;
    if (fs::is_regular_file(file, ignored)) return file;
  }
  return std::nullopt;
}

/// The `names` of an Ultralytics data.yaml, as a flow list, a block list or a numbered map.
std::vector<std::string> names_in_yaml(std::string_view text) {
  std::vector<std::string> names;
  const auto add = [&](std::string_view name) { names.emplace_back(trim(name, " \t'\"")); };
  bool inside = false;
  for (const Line& line : lines_of(text)) {
    const std::size_t colon = line.text.find(':');
    if (line.text.starts_with("names:")) {
      inside = true;
      for (const auto name : split(trim(line.text.substr(colon + 1)), "[],")) add(name);
    } else if (inside && line.text.starts_with('-')) {
      add(line.text.substr(1));
    } else if (inside && colon != std::string::npos && parse_number(line.text.substr(0, colon))) {
      add(line.text.substr(colon + 1));
    } else {
      inside = false;
    }
  }
  return names;
}

std::vector<std::string> class_names(const std::vector<fs::path>& folders) {
  for (const fs::path& folder : folders) {
    for (const char* name : {"classes.txt", "obj.names", "classes.names", "_darknet.labels",
                             "data.yaml", "dataset.yaml"}) {
      std::error_code ignored;
      if (!fs::is_regular_file(folder / name, ignored)) continue;
      const std::string text = read_file(folder / name);
      return located((folder / name).string(), [&] {
        if (lower_extension(name) == ".yaml") return names_in_yaml(text);
        std::vector<std::string> names;
        for (const Line& line : lines_of(text)) names.emplace_back(line.text);
        return names;
      });
    }
  }
  return {};
}

/// A box's centre and size, or the outline that segmentation exports write.
Annotation box_from(const std::vector<double>& v) {
  if (v.size() <= 6) return {v[1] - v[3] / 2, v[2] - v[4] / 2, v[3], v[4], true};
  double left = 1, top = 1, right = 0, bottom = 0;
  for (std::size_t i = 1; i + 1 < v.size(); i += 2) {
    left = std::min(left, v[i]);
    right = std::max(right, v[i]);
    top = std::min(top, v[i + 1]);
    bottom = std::max(bottom, v[i + 1]);
  }
  return {left, top, right - left, bottom - top, true};
}

}  // namespace

std::vector<Annotation> parse_yolo(std::string_view text, const std::vector<std::string>& names) {
  std::vector<Annotation> boxes;
  for (const Line& line : lines_of(text)) {
    // Where spaces separate the numbers, a comma within one is a decimal mark.
    std::vector<std::string_view> words = split(line.text, " \t;");
    if (words.size() < 5) words = split(line.text, " \t;,");
    std::vector<double> v;
    for (const std::string_view word : words) {
      std::string digits(trim(word, ","));
      std::replace(digits.begin(), digits.end(), ',', '.');
      v.push_back(parse_number(digits).value_or(NAN));
    }
    const bool shaped = v.size() >= 5 && (v.size() <= 6 || v.size() % 2 == 1) && v[0] >= 0 &&
                        v[0] < 1e6 && v[0] == std::rint(v[0]);
    if (!shaped ||
        !std::all_of(v.begin() + 1, v.end(), [](double x) { return std::abs(x) <= 2; })) {
      fail(
          "line {}: {} is no YOLO box: write the class number, then the centre's x and y, the "
          "width and the height as shares of the picture",
          line.number, excerpt(line.text));
    }
    Annotation& box = boxes.emplace_back(box_from(v));
    if (box.width <= 0 || box.height <= 0) fail("line {}: the box is empty", line.number);
    const auto number = static_cast<std::size_t>(v[0]);
    box.name = number < names.size() ? names[number] : std::to_string(number);
  }
  return boxes;
}

bool add_yolo_labels(SceneSet& set, const fs::path& root) {
  std::optional<std::vector<std::string>> names;
  std::vector<Scene> sound;
  for (Scene& scene : set.scenes) {
    try {
      if (const auto file = label_file_of(scene.file)) {
        if (!names) names = class_names({file->parent_path(), root, root / "..", root / "../.."});
        const std::string text = read_file(*file);
        scene.origin = file->string();
        scene.annotations = located(scene.origin, [&] { return parse_yolo(text, *names); });
      }
      sound.push_back(std::move(scene));
    } catch (const Error& error) {
      set.problems.emplace_back(error.what());
      if (!names) names.emplace();
    }
  }
  set.scenes = std::move(sound);
  return names.has_value();
}

}  // namespace haarvest
