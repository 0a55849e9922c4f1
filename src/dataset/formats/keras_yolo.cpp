// A line for each picture: its path, then left,top,right,bottom,class for each box.

#include <algorithm>
#include <cmath>

#include "base/errors.h"
#include "base/text.h"
#include "dataset/folders.h"
#include "dataset/formats/formats.h"

namespace haarvest {
namespace {

struct KerasLine {
  std::string_view picture;  ///< Empty if the line names none.
  std::vector<std::vector<std::string_view>> boxes;
};

KerasLine row_on(const Line& line) {
  KerasLine row;
  for (const std::string_view word : split(line.text)) {
    if (!row.picture.empty()) {
      row.boxes.push_back(split(word, ","));
    } else if (is_picture_name(word)) {
      row.picture = {line.text.data(), word.data() + word.size()};
    }
  }
  return row;
}

Labels parse_keras_yolo(const LabelSource& source) {
  Labels labels;
  for (const Line& line : lines_of(source.text)) {
    const KerasLine row = row_on(line);
    const bool is_title = row.picture.empty() && labels.entries.empty();
    if (is_title || (line.is_comment() && !source.exists(row.picture))) continue;
    if (row.picture.empty()) fail("line {}: {} names no picture", line.number, excerpt(line.text));
    Entry entry{.picture = std::string(row.picture), .origin = place_of(source.file, line.number)};
    for (const std::vector<std::string_view>& words : row.boxes) {
      const auto at = [&](std::size_t i) { return words.size() == 5 ? decimal_in(words[i]) : NAN; };
      const bool is_numbered = at(4) >= 0 && at(4) < 1e6;
      const std::string name = is_numbered ? source.numbers.name_of(static_cast<std::size_t>(at(4)))
                               : words.size() == 5 ? std::string(words[4])
                                                   : "";
      entry.boxes.push_back(LabelShape::between(at(0), at(1), at(2), at(3)).bounds(name));
    }
    labels.entries.push_back(std::move(entry));
  }
  return labels;
}

/// "a.jpg 1,10,10,30,30" is an info file's count and box, so some box must start otherwise.
bool is_keras_yolo(const Content& content) {
  return std::any_of(content.lines.begin(), content.lines.end(), [](const Line& line) {
    const KerasLine row = row_on(line);
    return !row.boxes.empty() && row.boxes[0].size() == 5 &&
           (row.boxes.size() > 1 || row.boxes[0][0] != "1");
  });
}

}  // namespace

constexpr LabelFormat kKerasYolo{.name = "Keras YOLO",
                                 .recognises = is_keras_yolo,
                                 .parse = parse_keras_yolo,
                                 .numbers_classes = true};

}  // namespace haarvest
