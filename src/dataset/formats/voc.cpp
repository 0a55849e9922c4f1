#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.h"
#include "base/xml.h"
#include "dataset/formats/formats.h"
#include "image/warp.h"

namespace haarvest {
namespace {

using pugi::xml_node;

double number_in(xml_node parent, const char* name) {
  return decimal_in(text_of(parent.child(name)));
}

/// The challenge's own files count from 1 and include the last pixel. The tools that took the
/// format over count from 0 and do not, so the first needs a sign: its name, or a box that runs
/// from 1 to the picture's far edge.
bool counts_from_one(xml_node root, const Entry& entry) {
  const std::string maker = lower_case(text_of(root.child("source").child("annotation")));
  const auto any = [&](const auto& holds) {
    return std::any_of(entry.boxes.begin(), entry.boxes.end(), holds);
  };
  if (maker == "haarvest" || any([](const Annotation& box) { return box.x < 1 || box.y < 1; })) {
    return false;
  }
  return maker.starts_with("pascal voc") || any([&](const Annotation& box) {
           return (box.x == 1 && box.width + 1 == entry.stated_size.width) ||
                  (box.y == 1 && box.height + 1 == entry.stated_size.height);
         });
}

/// By their names in lower case. CVAT writes them as elements, or for LabelMe as "a=1, b=2".
std::map<std::string, std::string> attributes_of(xml_node object) {
  std::map<std::string, std::string> attributes;
  for (const xml_node field : elements_of(object))
    attributes[lower_case(field.name())] = text_of(field);
  for (const xml_node field : object.child("attributes").children("attribute"))
    attributes[lower_case(text_of(field.child("name")))] = text_of(field.child("value"));
  const std::string list = text_of(object.child("attributes"));
  for (const std::string_view field : split(list, ",")) {
    const std::size_t equals = field.find('=');
    attributes[lower_case(trim(field.substr(0, equals)))] =
        equals == std::string_view::npos ? "" : trim(field.substr(equals + 1), " \"");
  }
  return attributes;
}

/// roLabelImg and the LabelMe web tool write the same root, with other shapes.
LabelShape voc_shape(xml_node object) {
  if (const xml_node box = object.child("robndbox")) {
    return LabelShape::centred(number_in(box, "cx"), number_in(box, "cy"), number_in(box, "w"),
                               number_in(box, "h"))
        .turned(number_in(box, "angle") / radians(1));
  }
  for (const xml_node box : {object.child("bndbox"), object.child("segm").child("box")}) {
    if (box.empty()) continue;
    return LabelShape::between(number_in(box, "xmin"), number_in(box, "ymin"),
                               number_in(box, "xmax"), number_in(box, "ymax"));
  }
  std::vector<double> points;
  for (const xml_node point : object.child("polygon").children("pt")) {
    points.insert(points.end(), {number_in(point, "x"), number_in(point, "y")});
  }
  return LabelShape::outline(points);
}

ObjectPart part_in(xml_node object) {
  ObjectPart part{voc_shape(object), text_of(object.child("name"))};
  for (const auto& [name, value] : attributes_of(object)) {
    if (name == "rotation" && !std::isnan(decimal_in(value)))
      part.shape = part.shape.turned(decimal_in(value));
    part.ignored |= is_ignoring(name) && is_yes(value);
  }
  // Tools measure a field of this name in different ways.
  for (const xml_node holder : {object, object.child("bndbox")}) {
    if (std::abs(number_in(holder, "angle")) > 0) part.shape = {};
  }
  const xml_node relations = object.child("parts");
  part.group = text_of(relations.child("hasparts")).empty() ? text_of(relations.child("ispartof"))
                                                            : text_of(object.child("id"));
  return part;
}

Labels parse_voc(const LabelSource& source) {
  const XmlDocument xml(source.text);
  const xml_node root = xml.root();
  const xml_node size = root.child("size");
  Entry entry{.picture = text_of(root.child("filename")),
              .other_name = text_of(root.child("path")),
              .origin = source.file.string(),
              .stated_size = stated_size(number_in(size, "width"), number_in(size, "height"))};
  std::vector<ObjectPart> parts;
  for (const xml_node object : root.children("object")) {
    if (!is_yes(text_of(object.child("deleted")))) parts.push_back(part_in(object));
  }
  entry.boxes = boxes_of(parts);
  entry.model_labelled = is_yes(text_of(root.child("source").child(kModelLabelled)));
  if (counts_from_one(root, entry)) {
    for (Annotation& box : entry.boxes) {
      box = {box.x - 1, box.y - 1, box.width + 1, box.height + 1, false, box.ignored, box.name};
    }
  }
  return {{entry}};
}

bool is_voc(const Content& c) {
  return c.is_xml() && (c.has("<annotation>") || c.has("<annotation ")) && !c.has("<annotations");
}

}  // namespace

constexpr LabelFormat kVoc{
    .name = "Pascal VOC", .recognises = is_voc, .parse = parse_voc, .file_per_picture = true};

}  // namespace haarvest
