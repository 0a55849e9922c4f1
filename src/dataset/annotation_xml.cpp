#include "base/errors.h"
#include "base/text.h"
#include "base/xml.h"
#include "dataset/formats.h"
#include "dataset/paths.h"

namespace haarvest {
namespace {

namespace fs = std::filesystem;
using pugi::xml_node;

bool is_yes(std::string_view text) {
  const std::string word = lower_case(trim(text));
  return word == "true" || word == "yes" || parse_number(word).value_or(0) != 0;
}

/// Files get renamed after labelling while <filename> stays, so the XML file's own name goes first.
fs::path voc_picture(const fs::path& file, xml_node root) {
  const fs::path home = file.parent_path();
  const std::string stated = text_of(root.child("filename"));
  const std::string stem = file.stem().string();
  const std::string stated_extension = fs::path(stated).extension().string();
  for (const std::string& name :
       {stem + stated_extension, stem + ".jpg", stem + ".png", stem + ".jpeg", stated}) {
    for (const fs::path& folder :
         {home, home / ".." / "JPEGImages", home / ".." / "images", home / "images", home / ".."}) {
      std::error_code ignored;
      if (is_picture_name(name) && fs::is_regular_file(folder / name, ignored)) {
        return (folder / name).lexically_proximate(home);
      }
    }
  }
  const std::string path = text_of(root.child("path"));
  return !path.empty() && find_listed(path, home) ? path : stated;
}

SceneSet parse_voc(const XmlDocument& xml, const fs::path& file) {
  Scene scene{.origin = file.string()};
  for (const xml_node object : xml.root().children("object")) {
    const xml_node box = xml.child(object, "bndbox");
    const double x = xml.number(box, "xmin");
    const double y = xml.number(box, "ymin");
    scene.annotations.push_back({.x = x,
                                 .y = y,
                                 .width = xml.number(box, "xmax") - x,
                                 .height = xml.number(box, "ymax") - y,
                                 .ignored = is_yes(text_of(object.child("difficult"))),
                                 .name = text_of(object.child("name"))});
  }
  SceneSet set;
  add_listed_scene(voc_picture(file, xml.root()).string(), file.parent_path(), std::move(scene),
                   set);
  return set;
}

SceneSet parse_imglab(const XmlDocument& xml, const fs::path& file) {
  SceneSet set;
  for (const xml_node image : xml.child(xml.root(), "images").children("image")) {
    Scene scene{.origin = place_of(file, xml.line_of(image))};
    for (const xml_node box : image.children("box")) {
      const auto number = [&](const char* name) {
        const auto value = parse_number(trim(box.attribute(name).value()));
        if (!value) xml.reject(box, fmt::format("needs a number for '{}'", name));
        return *value;
      };
      scene.annotations.push_back({.x = number("left"),
                                   .y = number("top"),
                                   .width = number("width"),
                                   .height = number("height"),
                                   .ignored = is_yes(box.attribute("ignore").value()) ||
                                              is_yes(box.attribute("difficult").value()),
                                   .name = text_of(box.child("label"))});
    }
    add_listed_scene(trim(image.attribute("file").value()), file.parent_path(), std::move(scene),
                     set);
  }
  return set;
}

}  // namespace

SceneSet parse_annotation_xml(std::string_view text, const fs::path& file) {
  const XmlDocument xml(text);
  const std::string_view root = xml.root().name();
  if (root == "annotation") return parse_voc(xml, file);
  if (root == "dataset") return parse_imglab(xml, file);
  xml.reject(xml.root(), "starts neither Pascal VOC (<annotation>) nor imglab (<dataset>) XML");
}

}  // namespace haarvest
