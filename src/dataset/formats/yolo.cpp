#include <algorithm>
#include <cmath>

#include "base/errors.h"
#include "base/text.h"
#include "dataset/formats/formats.h"

namespace haarvest {
namespace {

constexpr std::size_t kBoxValues = 5;  // With the class.

std::vector<double> numbers_on(const Line& line) {
  std::vector<double> numbers;
  for (const std::string_view word : values_on(line.text, kBoxValues)) {
    numbers.push_back(decimal_in(word));
  }
  return numbers;
}

bool is_class_number(double value) {
  return value >= 0 && value < 1e6 && value == std::rint(value);
}

/// Key points come in threes, of which the last says whether the point is visible.
bool has_visibilities(const std::vector<double>& v) {
  if ((v.size() - kBoxValues) % 3 != 0) return false;
  for (std::size_t i = kBoxValues + 2; i < v.size(); i += 3) {
    if (v[i] != 0 && v[i] != 1 && v[i] != 2) return false;
  }
  return true;
}

bool are_shares(std::span<const double> values) {
  return std::ranges::all_of(values, [](double value) { return std::abs(value) <= 2; });
}

enum class RowKind : std::uint8_t { kBox, kOutline, kEither, kNeither };

/// A box is a centre and a size, perhaps followed by a score, a track's number or key points.
RowKind kind_of(const std::vector<double>& v, std::optional<bool> has_keypoints) {
  if (v.size() < kBoxValues || !is_class_number(v[0]) || !are_shares({&v[1], 4}))
    return RowKind::kNeither;
  if (v.size() == kBoxValues || has_keypoints.value_or(false)) return RowKind::kBox;
  if (v.size() == kBoxValues + 1) {  // Anything else there would be an angle, in unknown units.
    const bool is_harmless = v.back() >= 0 && (v.back() <= 1 || v.back() == std::rint(v.back()));
    return is_harmless ? RowKind::kBox : RowKind::kNeither;
  }
  const bool may_be_outline = v.size() % 2 == 1 && are_shares(std::span(v).subspan(1)) &&
                              std::count(v.begin() + 1, v.end(), 2.0) == 0;
  if (!has_visibilities(v)) return may_be_outline ? RowKind::kOutline : RowKind::kNeither;
  if (!may_be_outline) return RowKind::kBox;
  return has_keypoints ? RowKind::kOutline : RowKind::kEither;
}

Labels parse_yolo(const LabelSource& source) {
  Entry entry{.origin = source.file.string()};
  for (const Line& line : lines_of(source.text)) {
    const std::vector<double> v = numbers_on(line);
    const bool is_heading =
        entry.boxes.empty() && line.text.find_first_of("0123456789") == std::string_view::npos;
    if (line.is_comment() || is_heading || v.empty()) continue;
    const std::string name =
        is_class_number(v[0]) ? source.numbers.name_of(static_cast<std::size_t>(v[0])) : "";
    const RowKind kind = kind_of(v, source.numbers.has_keypoints);
    if (kind == RowKind::kBox || kind == RowKind::kOutline) {
      const LabelShape shape = kind == RowKind::kBox ? LabelShape::centred(v[1], v[2], v[3], v[4])
                                                     : LabelShape::outline(std::span(v).subspan(1));
      entry.boxes.emplace_back(shape.bounds(name)).relative = true;
      continue;
    }
    entry.bad_boxes.push_back(
        {name, fmt::format("{}: {} {}", place_of(source.file, line.number), excerpt(line.text),
                           kind == RowKind::kEither
                               ? "may be an outline, or a box with key points: add the set's "
                                 "data.yaml, which has kpt_shape only for key points"
                               : "is no YOLO box: write the class number, then the centre's x and "
                                 "y, the width and the height as shares of the picture")});
  }
  // Words alone are a caption, and do not say that the picture is empty.
  entry.labelled = !entry.boxes.empty() || !entry.bad_boxes.empty() ||
                   trim(without_bom(source.text)).empty() || trim(source.text).starts_with('#');
  return {{entry}};
}

bool is_yolo(const Content& content) {
  return std::any_of(content.lines.begin(), content.lines.end(), [](const Line& line) {
    const std::vector<double> v = numbers_on(line);
    const auto is_fraction = [](double value) { return value != std::rint(value); };
    return kind_of(v, false) != RowKind::kNeither &&
           (v.size() == kBoxValues || std::any_of(v.begin(), v.end(), is_fraction));
  });
}

}  // namespace

constexpr LabelFormat kYolo{.name = "YOLO",
                            .recognises = is_yolo,
                            .parse = parse_yolo,
                            .file_per_picture = true,
                            .numbers_classes = true};

}  // namespace haarvest
