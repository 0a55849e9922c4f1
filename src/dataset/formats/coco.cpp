#include "dataset/formats/coco.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "base/errors.h"
#include "dataset/formats/json_labels.h"

namespace haarvest {
namespace {

bool is_coco(const Content& content) {
  const bool has_lists = (content.has_key("images") && content.has_key("file_name")) ||
                         (content.has_key("annotations") && content.has_key("image_id"));
  return content.text.starts_with('{') && has_lists;
}

/// Each character has five bits of a signed number, and one that says whether more follow. From the
/// fourth on, a number is the change from the last run of its kind.
std::vector<double> unpacked_runs(std::string_view packed) {
  std::vector<double> runs;
  double value = 0;
  double weight = 1;
  for (const char character : packed) {
    const unsigned bits = static_cast<unsigned char>(character) - unsigned{'0'};
    if (bits >= 64) return {};
    value += weight * (bits & 31U);
    weight *= 32;
    if ((bits & 32U) != 0) continue;
    if ((bits & 16U) != 0) value -= weight;
    runs.push_back(value + (runs.size() > 2 ? runs[runs.size() - 2] : 0));
    value = 0;
    weight = 1;
  }
  return runs;
}

bool has_mask(const JsonValue& item) {
  return item.has("segmentation") && item["segmentation"].has("counts");
}

LabelShape segmentation_of(const JsonValue& item) {
  if (!has_mask(item)) return LabelShape::outline(numbers_at(item, "segmentation"));
  const JsonValue mask = item["segmentation"];
  const std::vector<double> size = numbers_at(mask, "size");
  const std::vector<double> runs =
      mask["counts"].is_text() ? unpacked_runs(mask["counts"].text()) : numbers_at(mask, "counts");
  return LabelShape::mask(runs, size.empty() ? NAN : size[0])
      .transposed();  // It runs down columns.
}

LabelShape shape_of(const JsonValue& item, const JsonValue& attributes) {
  const std::vector<double> v = numbers_at(item, "bbox");
  const std::string mode = word_at(item, {"bbox_mode"});  // Detectron's.
  const auto is_mode = [&](const char* number, const char* name) {
    return mode == number || mode.ends_with(name);
  };
  if (v.size() == 4 && is_mode("0", "XYXY_ABS")) return LabelShape::between(v[0], v[1], v[2], v[3]);
  if (v.size() == 5 && is_mode("4", "XYWHA_ABS"))
    return LabelShape::centred(v[0], v[1], v[2], v[3]).turned(-v[4]);
  const bool is_segmented = !numbers_at(item, "segmentation").empty();
  // Tools measure a field called angle in different ways.
  const bool is_plain = v.size() == 4 && (mode.empty() || is_mode("1", "XYWH_ABS")) &&
                        !(std::abs(number_at(item, "angle")) > 0);
  if (!is_plain || (is_segmented && !(std::abs(v[2] * v[3]) > 0))) return segmentation_of(item);
  LabelShape box = LabelShape::box(v[0], v[1], v[2], v[3]);
  const double rotation = number_at(attributes.has("rotation") ? attributes : item, "rotation");
  if (!(std::abs(rotation) > 0)) return box;
  // An outline or a mask shows the object as it lies, turned or not.
  return is_segmented ? segmentation_of(item) : box.turned(rotation);
}

Labels parse_coco(const LabelSource& source) {
  const JsonValue root = parse_label_json(source.text);
  Labels labels;
  std::unordered_map<std::string, std::string> class_names;
  for (const JsonValue& category : items_at(root, "categories")) {
    labels.classes.push_back(word_at(category, {"name", "id"}));
    class_names[category["id"].word()] = labels.classes.back();
  }
  std::unordered_map<std::string, std::size_t> by_id;
  for (const JsonValue& image : root["images"].items()) {
    if (!by_id.emplace(image["id"].word(), labels.entries.size()).second) {
      image["id"].reject("is the id of an earlier picture too");
    }
    labels.entries.push_back(
        {.picture = image[image.has(kPathFromFile) ? kPathFromFile : "file_name"].word(),
         .origin = fmt::format("{}: images[{}]", source.file.string(), labels.entries.size()),
         .stated_size = stated_size(number_at(image, "width"), number_at(image, "height")),
         .model_labelled = flag_at(image, kModelLabelled)});
    // LVIS says which classes have more objects in it than boxes.
    for (const JsonValue& category : items_at(image, "not_exhaustive_category_ids"))
      labels.entries.back().points_and_lines.push_back(
          LabelShape().bounds(class_names[category.word()]));
  }
  for (const JsonValue& item : root["annotations"].items()) {
    const auto place = by_id.find(item["image_id"].word());
    if (place == by_id.end()) item["image_id"].reject("names no picture in \"images\"");
    if (item.has("caption") && !item.has("bbox")) item.reject("is a caption, not a box");
    Entry& entry = labels.entries[place->second];
    // In a panoptic file an annotation holds all of a picture's objects.
    for (const JsonValue& object :
         item.has("segments_info") ? item["segments_info"].items() : std::vector{item}) {
      const std::string category = word_at(object, {"category_id"});
      Annotation& box = entry.boxes.emplace_back(coco_box(object));
      box.name = class_names.try_emplace(category, category).first->second;
      if (entry.model_labelled) box.confidence = confidence_in(number_at(object, "score"));
    }
  }
  return labels;
}

}  // namespace

Annotation coco_box(const JsonValue& annotation) {
  // CVAT puts what COCO has no field for here.
  const bool has_attributes = annotation.has("attributes") && annotation["attributes"].is_object();
  const JsonValue attributes = has_attributes ? annotation["attributes"] : annotation;
  Annotation box = shape_of(annotation, attributes).bounds();
  // It also calls every mask a crowd, since only those are masks in COCO's own files.
  const bool is_single = has_attributes && attributes.has("occluded") && has_mask(annotation);
  box.ignored = (flag_at(annotation, "iscrowd") && !is_single) || flag_at(annotation, "ignore") ||
                (has_attributes && has_ignoring_flag(attributes));
  return box;
}

constexpr LabelFormat kCoco{"COCO", is_coco, parse_coco};

}  // namespace haarvest
