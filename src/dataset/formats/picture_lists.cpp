// The two formats that are a JSON list of pictures, each with its boxes: Apple's Create ML, and
// what `haarvest detect` prints.

#include "base/errors.h"
#include "dataset/formats/json_labels.h"

namespace haarvest {
namespace {

Labels parse_list(const LabelSource& source, void (*add_boxes)(const JsonValue&, Entry&)) {
  Labels labels;
  for (const JsonValue& image : parse_label_json(source.text).items()) {
    Entry entry{.picture = word_at(image, {"image", "imagefilename", "imageFilename"}),
                .origin = fmt::format("{}: [{}]", source.file.string(), labels.entries.size())};
    if (entry.picture.empty()) image.reject("has no \"image\"");
    add_boxes(image, entry);
    labels.entries.push_back(std::move(entry));
  }
  return labels;
}

void add_create_ml_boxes(const JsonValue& image, Entry& entry) {
  for (const JsonValue& item :
       image[image.has("annotation") ? "annotation" : "annotations"].items()) {
    const auto at = [box = item["coordinates"]](const char* key) { return number_at(box, key); };
    entry.boxes.push_back(LabelShape::centred(at("x"), at("y"), at("width"), at("height"))
                              .bounds(word_at(item, {"label"})));
  }
}

void add_detections(const JsonValue& image, Entry& entry) {
  if (image.has("frame")) image.reject("is a frame of a video; only pictures can be labelled");
  for (const JsonValue& item : image["detections"].items()) {
    if (item.has("accepted") && !flag_at(item, "accepted")) continue;
    const LabelShape shape = box_in(item).turned(item.has("angle") ? number_at(item, "angle") : 0);
    entry.boxes.emplace_back(shape.bounds(word_at(item, {"class"}))).confidence =
        confidence_in(number_at(item, "score"));
  }
}

bool is_create_ml(const Content& c) {
  const bool has_boxes = c.has_key("annotations") || c.has_key("annotation");
  return c.text.starts_with('[') && has_boxes &&
         (c.has_key("coordinates") || (c.has_key("image") && !c.has_key("label")));
}

}  // namespace

constexpr LabelFormat kCreateMl{"Create ML", is_create_ml, [](const LabelSource& source) {
                                  return parse_list(source, add_create_ml_boxes);
                                }};

constexpr LabelFormat kDetectionJson{
    .name = "detections in JSON",
    .recognises = [](const Content& c) { return c.has_key("image") && c.has_key("detections"); },
    .parse = [](const LabelSource& source) { return parse_list(source, add_detections); },
    .is_detections = true};

}  // namespace haarvest
