#include <map>

#include "base/errors.h"
#include "base/json.h"
#include "dataset/formats.h"
#include "dataset/paths.h"

namespace haarvest {
namespace {

namespace fs = std::filesystem;

/// COCO names a picture without its folder. Exports keep them beside the file or in images/, and
/// COCO's own layout keeps annotations/instances_SET.json beside SET/.
fs::path picture_folder(const fs::path& file, const std::string& first_name) {
  fs::path home = file.parent_path();
  const std::string stem = file.stem().string();
  const std::string set = stem.substr(stem.rfind('_') + 1);
  for (const fs::path& folder :
       {home, home / "images", home / "data", home / set, home / ".." / set,
        home / ".." / "images" / set, home / ".." / "images", home / ".."}) {
    if (find_listed(first_name, folder)) return folder;
  }
  return home;
}

}  // namespace

SceneSet parse_coco(std::string_view text, const fs::path& file) {
  const JsonValue root = JsonValue::parse(text);
  if (!root.has("images")) fail("is JSON, but no COCO file: it has no \"images\"");
  std::map<std::string, std::string> class_names;
  if (root.has("categories")) {
    for (const JsonValue& category : root["categories"].items()) {
      class_names[category["id"].word()] = category["name"].word();
    }
  }
  const std::vector<JsonValue> images = root["images"].items();
  std::vector<Scene> scenes(images.size());
  std::map<std::string, Scene*> by_id;
  for (std::size_t i = 0; i < images.size(); ++i) {
    scenes[i].origin = fmt::format("{}: images[{}]", file.string(), i);
    if (!by_id.emplace(images[i]["id"].word(), &scenes[i]).second) {
      images[i]["id"].reject("is the id of an earlier picture too");
    }
  }
  for (const JsonValue& item : root["annotations"].items()) {
    const auto scene = by_id.find(item["image_id"].word());
    if (scene == by_id.end()) item["image_id"].reject("names no picture in \"images\"");
    const std::vector<JsonValue> box = item["bbox"].items(4);
    const auto marked = [&](const char* key) { return item.has(key) && item[key].flag(); };
    const std::string category = item["category_id"].word();
    scene->second->annotations.push_back(
        {.x = box[0].number(),
         .y = box[1].number(),
         .width = box[2].number(),
         .height = box[3].number(),
         .ignored = marked("iscrowd") || marked("ignore"),
         .name = class_names.try_emplace(category, category).first->second});
  }
  SceneSet set;
  if (images.empty()) return set;
  const fs::path folder = picture_folder(file, images[0]["file_name"].text());
  for (std::size_t i = 0; i < images.size(); ++i) {
    add_listed_scene(images[i]["file_name"].text(), folder, std::move(scenes[i]), set);
  }
  return set;
}

}  // namespace haarvest
