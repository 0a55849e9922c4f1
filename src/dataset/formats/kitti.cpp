#include <algorithm>
#include <cmath>

#include "base/errors.h"
#include "base/text.h"
#include "dataset/formats/formats.h"

namespace haarvest {
namespace {

/// After the class: truncation, occlusion, an angle, the box's corners, and seven for its solid.
constexpr std::size_t kNumbers = 14;

std::optional<Annotation> box_on(const Line& line) {
  const std::vector<std::string_view> words = values_on(line.text, kNumbers + 1);
  const auto first = std::find_if(words.begin(), words.end(), [](std::string_view word) {
    return !std::isnan(decimal_in(word));
  });
  std::vector<double> v;
  std::transform(first, words.end(), std::back_inserter(v), decimal_in);
  const bool may_have_score = v.size() == kNumbers || v.size() == kNumbers + 1;
  if (first == words.begin() || !may_have_score) return std::nullopt;
  Annotation box = LabelShape::between(v[3], v[4], v[5], v[6]).bounds();
  box.name.assign(words.front().data(), (first - 1)->data() + (first - 1)->size());
  box.ignored = lower_case(box.name) == "dontcare";
  if (box.ignored) box.name.clear();
  return box;
}

Labels parse_kitti(const LabelSource& source) {
  Entry entry{.origin = source.file.string()};
  for (const Line& line : lines_of(source.text)) {
    if (line.is_comment()) continue;
    if (const auto box = box_on(line)) {
      entry.boxes.push_back(*box);
    } else {
      entry.bad_boxes.push_back(
          {"", fmt::format("{}: {} is no KITTI object: write the class and {} numbers",
                           place_of(source.file, line.number), excerpt(line.text), kNumbers)});
    }
  }
  return {{entry}};
}

bool is_kitti(const Content& content) {
  return std::any_of(content.lines.begin(), content.lines.end(), [](const Line& line) {
    const auto box = box_on(line);
    return box && box->name.find_first_of(".:/") == std::string::npos;
  });
}

}  // namespace

constexpr LabelFormat kKitti{
    .name = "KITTI", .recognises = is_kitti, .parse = parse_kitti, .file_per_picture = true};

}  // namespace haarvest
