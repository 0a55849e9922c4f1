#include "base/text.h"
#include "base/xml.h"
#include "dataset/formats/formats.h"

namespace haarvest {
namespace {

Labels parse_imglab(const LabelSource& source) {
  // dlib declares ISO-8859-1 whatever it writes.
  const XmlDocument xml(source.text,
                        is_utf8(source.text) ? pugi::encoding_utf8 : pugi::encoding_auto);
  Labels labels;
  for (const pugi::xml_node image : xml.child(xml.root(), "images").children("image")) {
    const auto number = [](pugi::xml_node node, const char* name) {
      return decimal_in(node.attribute(name).value());
    };
    Entry entry{.picture = std::string(trim(image.attribute("file").value())),
                .origin = place_of(source.file, xml.line_of(image)),
                .stated_size = stated_size(number(image, "width"), number(image, "height"))};
    for (const pugi::xml_node box : image.children("box")) {
      const LabelShape shape = LabelShape::box(number(box, "left"), number(box, "top"),
                                               number(box, "width"), number(box, "height"));
      entry.boxes.emplace_back(shape.bounds(text_of(box.child("label")))).ignored =
          is_yes(box.attribute("ignore").value()) || is_yes(box.attribute("difficult").value());
    }
    labels.entries.push_back(std::move(entry));
  }
  return labels;
}

}  // namespace

constexpr LabelFormat kImglab{
    "imglab", [](const Content& c) { return c.is_xml() && c.has("<dataset") && c.has("<images"); },
    parse_imglab};

}  // namespace haarvest
