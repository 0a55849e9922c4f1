#include <cmath>

#include "base/text.h"
#include "dataset/formats/json_labels.h"

namespace haarvest {
namespace {

LabelShape labelme_shape(const std::string& kind, const std::vector<double>& v) {
  if (kind == "circle" && v.size() == 4) {
    const double radius = std::hypot(v[2] - v[0], v[3] - v[1]);
    return LabelShape::ellipse(v[0], v[1], radius, radius);
  }
  // A mask's points are its first pixel and its last.
  if (kind == "mask" && v.size() == 4) return LabelShape::between(v[0], v[1], v[2] + 1, v[3] + 1);
  return v.size() > 4 || is_among(kind, {"", "rectangle"}) ? LabelShape::outline(v) : LabelShape();
}

Labels parse_labelme(const LabelSource& source) {
  const JsonValue root = parse_label_json(source.text);
  Entry entry{
      .picture = word_at(root, {"imagePath"}),
      .origin = source.file.string(),
      .stated_size = stated_size(number_at(root, "imageWidth"), number_at(root, "imageHeight"))};
  std::vector<ObjectPart> parts;
  for (const JsonValue& shape : root["shapes"].items()) {
    const std::string kind = word_at(shape, {"shape_type"});
    const std::string label = word_at(shape, {"label"});
    const std::vector<double> points = numbers_at(shape, "points");
    if (is_among(kind, {"point", "points", "line", "linestrip"})) {
      entry.points_and_lines.push_back(LabelShape::outline(points).bounds(label));
    } else if (label == "__ignore__") {
      parts.push_back({labelme_shape(kind, points), "", true});
    } else if (label != "_background_") {
      const bool ignored =
          has_ignoring_flag(shape) || (shape.has("flags") && has_ignoring_flag(shape["flags"]));
      parts.push_back({labelme_shape(kind, points), label, ignored, word_at(shape, {"group_id"})});
    }
  }
  entry.boxes = boxes_of(parts);
  return {{entry}};
}

}  // namespace

constexpr LabelFormat kLabelMe{
    .name = "LabelMe",
    .recognises = [](const Content& c) { return c.has_key("shapes") && c.has_key("imagePath"); },
    .parse = parse_labelme,
    .file_per_picture = true};

}  // namespace haarvest
