// WIDER FACE: a line with the picture, one with the count, and one for each box.

#include <cmath>

#include "base/errors.h"
#include "base/text.h"
#include "dataset/folders.h"
#include "dataset/formats/formats.h"

namespace haarvest {
namespace {

/// x, y, width, height, blur, expression, illumination, invalid, occlusion and pose.
constexpr std::size_t kValues = 10;
constexpr std::size_t kInvalid = 7;

std::string_view bare(const Line& line) { return trim(line.text, " \t,;\""); }

/// CVAT ends the row with the class, and leaves out the attributes that a set does not have.
std::vector<std::string_view> wider_values(const Line& line, std::string& name) {
  std::vector<std::string_view> words = values_on(line.text, 4);
  if (words.size() > 4 && std::isnan(decimal_in(words.back()))) {
    name = words.back();
    words.pop_back();
  }
  return words;
}

Annotation wider_box(const Line& line) {
  std::string name = "face";
  std::vector<double> v;
  for (const std::string_view word : wider_values(line, name)) v.push_back(decimal_in(word));
  v.resize(kValues, NAN);
  Annotation box = LabelShape::box(v[0], v[1], v[2], v[3]).bounds(name);
  box.ignored = v[kInvalid] == 1;
  return box;
}

Labels parse_wider(const LabelSource& source) {
  const std::vector<Line> lines = lines_of(source.text);
  Labels labels;
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    const bool is_comment = line->is_comment() && !source.exists(bare(*line));
    if (is_comment || (labels.entries.empty() && !is_picture_name(bare(*line)))) continue;
    Entry entry{.picture = std::string(bare(*line)), .origin = place_of(source.file, line->number)};
    const int first = line->number;
    const double count = ++line == lines.end() ? NAN : decimal_in(bare(*line));
    while (line != lines.end() && line + 1 != lines.end() && !is_picture_name(bare(line[1]))) {
      const Annotation box = wider_box(*++line);
      // A picture without faces still has a row, of zeros.
      if (count != 0 && !line->is_comment()) entry.boxes.push_back(box);
    }
    if (count != static_cast<double>(entry.boxes.size())) {
      fail("line {}: the picture must be followed by its count of boxes, and as many rows", first);
    }
    labels.entries.push_back(std::move(entry));
  }
  return labels;
}

bool is_wider(const Content& content) {
  const std::vector<Line>& lines = content.lines;
  for (std::size_t i = 0; i + 2 < lines.size(); ++i) {
    if (!is_picture_name(bare(lines[i]))) continue;
    std::string name;
    const std::size_t values = wider_values(lines[i + 2], name).size();
    return parse_number(bare(lines[i + 1])) &&
           (values == kValues || (values == 4 && !name.empty()));
  }
  return false;
}

}  // namespace

constexpr LabelFormat kWider{"WIDER FACE", is_wider, parse_wider};

}  // namespace haarvest
