#include "dataset/store/store_file.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "base/name_key.h"
#include "base/text.h"
#include "dataset/formats/coco.h"
#include "dataset/formats/json_labels.h"

namespace haarvest::label {
namespace {

/// Other programs may refer to an item by its id, so it keeps one that is its own alone.
void give_ids(Json& items) {
  std::set<std::string> taken;
  std::vector<Json*> lacking;
  for (Json& item : items) {
    const Json& id = item["id"];
    const bool is_id = id.is_string() || id.is_number_integer();
    if (!is_id || !taken.insert(id.is_string() ? id.get<std::string>() : id.dump()).second)
      lacking.push_back(&item);
  }
  std::int64_t next = 1;
  for (Json* item : lacking) {
    while (taken.contains(std::to_string(next))) ++next;
    (*item)["id"] = next++;
  }
}

Json with_id_first(const std::string& fields, Json own) {
  add_fields(fields, own);
  Json item{{"id", nullptr}};
  item.update(own);
  return item;
}

/// Whatever else says where the object is goes once its box has moved.
Json annotation_of(const Box& box, const Json& image_id, const Json& category_id) {
  const Annotation& own = box.annotation;
  Json item = with_id_first(box.fields, {{"image_id", image_id}, {"category_id", category_id}});
  Annotation was = box.fields.empty() ? Annotation{} : coco_box(JsonValue::parse(box.fields));
  was.name = own.name;
  if (was == own && item.contains("bbox")) {
    item.emplace("segmentation", Json::array());
    return item;
  }
  was.ignored = own.ignored;
  if (was != own || !item["segmentation"].is_array()) item["segmentation"] = Json::array();
  item.update({{"bbox", {own.x, own.y, own.width, own.height}},
               {"area", own.width * own.height},
               {"iscrowd", own.ignored ? 1 : 0}});
  for (const char* key : {"bbox_mode", "ignore", "rotation"}) item.erase(key);
  if (!item.contains("attributes") || !item["attributes"].is_object()) return item;
  const Json attributes = item["attributes"];
  for (const auto& member : attributes.items()) {
    if (member.key() == "rotation" || is_ignoring(member.key()))
      item["attributes"].erase(member.key());
  }
  return item;
}

}  // namespace

void StoredLabels::name_class(const std::string& name, const std::string& from) {
  const auto old = from.empty() || from == name ? classes.end() : std::ranges::find(classes, from);
  const bool is_known = std::ranges::count(classes, name) > 0;
  if (old == classes.end()) {
    if (!is_known) classes.push_back(name);
    return;
  }
  for (auto& [former, now] : new_names) now = now == from ? name : now;
  new_names.emplace(caseless_name_key(from), name);
  if (is_known) {
    classes.erase(old);
  } else {
    *old = name;
    class_fields[name] = class_fields[from];
  }
}

void StoredLabels::put(Sheet sheet) {
  if (sheet.status == Status::kNew) {
    sheets.erase(sheet.name);
    return;
  }
  for (const Box& box : sheet.boxes) name_class(box.annotation.name);
  const std::string name = sheet.name;
  sheets[name] = std::move(sheet);
}

std::string format_store(const StoredLabels& labels,
                         const std::function<bool(const std::string&)>& is_present) {
  Json categories = Json::array();
  for (const std::string& name : labels.classes) {
    const auto fields = labels.class_fields.find(name);
    categories.push_back(
        with_id_first(fields == labels.class_fields.end() ? "" : fields->second, {{"name", name}}));
  }
  give_ids(categories);
  std::map<std::string, Json> category_ids;
  for (const Json& category : categories) category_ids[category["name"]] = category["id"];

  Json images = Json::array();
  Json unfinished = Json::array();
  std::vector<const Sheet*> done;
  for (const auto& [name, sheet] : labels.sheets) {
    if (sheet.status != Status::kDone || !is_present(name)) {
      unfinished.push_back(to_json(sheet));
      continue;
    }
    Json image{{"file_name", name}, {"width", sheet.size.width}, {"height", sheet.size.height}};
    add_history(sheet, image);
    images.push_back(with_id_first("", std::move(image)));
    done.push_back(&sheet);
  }
  give_ids(images);
  Json annotations = Json::array();
  for (std::size_t i = 0; i < done.size(); ++i) {
    for (const Box& box : done[i]->boxes)
      annotations.push_back(annotation_of(box, images[i]["id"], category_ids[box.annotation.name]));
  }
  give_ids(annotations);

  Json root = Json::object();
  add_fields(labels.fields, root);
  root.emplace("info", Json{{"description", "Made with haarvest label"}});
  if (!labels.new_names.empty()) root["renamed_classes"] = labels.new_names;
  root["categories"] = std::move(categories);
  root["images"] = std::move(images);
  root["annotations"] = std::move(annotations);
  root["unfinished"] = std::move(unfinished);
  return format_json(root);
}

StoredLabels parse_store(std::string_view text) {
  const JsonValue root = parse_label_json(text);
  StoredLabels labels{.fields = other_fields(root, {"categories", "images", "annotations",
                                                    "unfinished", "renamed_classes"})};
  if (root.has("renamed_classes")) {
    for (const auto& [former, now] : root["renamed_classes"].members())
      labels.new_names[former] = now.text();
  }
  std::map<std::string, std::string> names;
  for (const JsonValue& category : root["categories"].items()) {
    const std::string& name = names[category["id"].word()] = category["name"].word();
    labels.name_class(name);
    labels.class_fields[name] = other_fields(category, {"name"});
  }
  // Another program may list a picture that was only begun, and then that counts.
  for (const JsonValue& sheet : items_at(root, "unfinished")) labels.put(read_sheet(sheet));
  const std::vector<JsonValue> images = root["images"].items();
  std::map<std::string, std::vector<Box>> boxes;
  for (const JsonValue& image : images) {
    if (!boxes.try_emplace(image["id"].word()).second)
      image["id"].reject("is the id of an earlier picture too");
  }
  for (const JsonValue& item : root["annotations"].items()) {
    const auto list = boxes.find(item["image_id"].word());
    const auto name = names.find(item["category_id"].word());
    if (list == boxes.end() || name == names.end())
      item.reject("names a picture or class that is not listed");
    Box& box = list->second.emplace_back(
        Box{coco_box(item), other_fields(item, {"image_id", "category_id", kModelLabelled})});
    if (!has_area(box.annotation)) item.reject("has no box with an area");
    box.annotation.name = name->second;
    box.annotation.confidence = confidence_in(number_at(item, "score"));
  }
  std::set<std::string> listed;
  for (const JsonValue& image : images) {
    Sheet sheet{.name = image["file_name"].text(),
                .size = {image["width"].integer(), image["height"].integer()},
                .status = Status::kDone,
                .boxes = std::move(boxes[image["id"].word()])};
    if (!listed.insert(sheet.name).second) image["file_name"].reject("is listed twice");
    if (flag_at(image, kModelLabelled)) sheet.status = Status::kDraft;
    for (Box& box : sheet.boxes) {
      if (sheet.status == Status::kDone) box.annotation.confidence.reset();
    }
    read_history(image, {"file_name", "width", "height", kModelLabelled}, sheet);
    labels.put(std::move(sheet));
  }
  return labels;
}

}  // namespace haarvest::label
