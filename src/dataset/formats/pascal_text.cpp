// "PASCAL Annotation Version 1.00", as in the INRIA and Penn-Fudan pedestrian sets.

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "dataset/formats/formats.h"

namespace haarvest {
namespace {

std::string quoted_in(std::string_view line) {
  const std::size_t open = line.find('"');
  if (open == std::string_view::npos) return {};
  return std::string(line.substr(open + 1, line.find('"', open + 1) - open - 1));
}

/// The first four numbers after the last colon.
std::vector<double> numbers_in(std::string_view line) {
  std::vector<double> numbers;
  for (const std::string_view word : split(line.substr(line.rfind(':') + 1), " \t(),xX")) {
    if (word != "-") numbers.push_back(decimal_in(word));
  }
  numbers.resize(4, NAN);
  return numbers;
}

Labels parse_pascal_text(const LabelSource& source) {
  Entry entry{.origin = source.file.string()};
  double first_pixel = 1;
  for (const Line& line : lines_of(source.text)) {
    const std::string text = lower_case(line.text);
    const std::vector<double> v = numbers_in(text);
    if (text.starts_with("image filename")) {
      entry.picture = quoted_in(line.text);
    } else if (text.starts_with("image size")) {
      entry.stated_size = stated_size(v[0], v[1]);
    } else if (text.find("top left pixel") != std::string::npos) {
      first_pixel = v[0] == 0 ? 0 : 1;
    } else if (text.starts_with("bounding box")) {
      entry.boxes.push_back(LabelShape::between(v[0], v[1], v[2] + 1, v[3] + 1)
                                .moved(-first_pixel, -first_pixel)
                                .bounds(quoted_in(line.text)));
    }
  }
  return {{entry}};
}

bool is_pascal_text(const Content& content) {
  return std::ranges::any_of(content.lines, [](const Line& line) {
    return lower_case(line.text).starts_with("image filename :");
  });
}

}  // namespace

constexpr LabelFormat kPascalText{.name = "Pascal 1.00",
                                  .recognises = is_pascal_text,
                                  .parse = parse_pascal_text,
                                  .file_per_picture = true};

}  // namespace haarvest
