#include "dataset/store/sheet.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "base/bytes.h"
#include "base/errors.h"
#include "base/names.h"
#include "base/text.h"
#include "dataset/formats/formats.h"

namespace haarvest::label {
namespace {

constexpr Names<Status, 3> kStatusNames{
    {{"new", Status::kNew}, {"draft", Status::kDraft}, {"done", Status::kDone}}};

Box read_box(const JsonValue& json) {
  Box box{LabelShape::box(json["x"].number(), json["y"].number(), json["width"].number(),
                          json["height"].number())
              .bounds(json["name"].text()),
          other_fields(json, {"x", "y", "width", "height", "name", "ignored", kModelLabelled})};
  if (!has_area(box.annotation)) json.reject("has no area");
  box.annotation.ignored = json["ignored"].flag();
  if (json.has(kModelLabelled)) box.annotation.confidence = json[kModelLabelled].number();
  return box;
}

/// A copy that no longer has this sum was changed by another program, and is a copy no more.
std::uint32_t sum_of(const Sheet& sheet) {
  std::uint32_t sum =
      checksum(to_text(sheet.size) + std::string(name_in(kStatusNames, sheet.status)));
  for (const auto& [box, fields] : sheet.boxes) {
    sum = checksum(fmt::format("{:.3f} {:.3f} {:.3f} {:.3f} {} {}\n", box.x, box.y, box.width,
                               box.height, box.ignored, box.name),
                   sum);
  }
  return sum;
}

}  // namespace

bool show_the_same(const Sheet& a, const Sheet& b) {
  return a.size == b.size && a.status == b.status &&
         std::ranges::equal(a.boxes, b.boxes, {}, &Box::annotation, &Box::annotation);
}

void inherit_fields(const std::vector<Box>& earlier, std::vector<Box>& boxes) {
  const auto place_of = [](const Annotation& b) { return std::array{b.x, b.y, b.width, b.height}; };
  std::multimap<std::array<double, 4>, const std::string*> unclaimed;
  for (const Box& box : earlier) unclaimed.emplace(place_of(box.annotation), &box.fields);
  for (Box& box : boxes) {
    const auto [same, end] = unclaimed.equal_range(place_of(box.annotation));
    if (same == end) continue;
    if (!same->second->empty()) box.fields = *same->second;
    unclaimed.erase(same);
  }
}

Json to_json(const std::vector<Box>& boxes) {
  Json list = Json::array();
  for (const auto& [box, fields] : boxes) {
    list.push_back({{"x", box.x},
                    {"y", box.y},
                    {"width", box.width},
                    {"height", box.height},
                    {"name", box.name},
                    {"ignored", box.ignored}});
    if (box.confidence) list.back()[kModelLabelled] = *box.confidence;
    add_fields(fields, list.back());
  }
  return list;
}

Json to_json(const Sheet& sheet) {
  Json json{{"name", sheet.name},
            {"width", sheet.size.width},
            {"height", sheet.size.height},
            {"status", name_in(kStatusNames, sheet.status)},
            {"boxes", to_json(sheet.boxes)}};
  add_history(sheet, json);
  return json;
}

std::vector<Box> read_boxes(const JsonValue& list) {
  std::vector<Box> boxes;
  for (const JsonValue& box : list.items()) boxes.push_back(read_box(box));
  return boxes;
}

Sheet read_sheet(const JsonValue& json) {
  const std::optional<Status> status = value_in(kStatusNames, json["status"].text());
  if (!status) json["status"].reject("must be new, draft or done");
  Sheet sheet{.name = json["name"].text(),
              .size = {json["width"].integer(), json["height"].integer()},
              .status = *status,
              .boxes = read_boxes(json["boxes"])};
  read_history(json, {"name", "width", "height", "status", "boxes"}, sheet);
  return sheet;
}

void add_history(const Sheet& sheet, Json& json) {
  json["revision"] = sheet.revision;
  if (const auto& trial = sheet.trial)
    json["trial"] = {trial->order, trial->right, trial->wrong, trial->missed};
  if (sheet.is_copy) json["copied"] = sum_of(sheet);
  if (sheet.is_added) json["added"] = true;
  if (!sheet.split.empty()) json["split"] = sheet.split;
  if (sheet.edited != 0) json["edited"] = sheet.edited;
  if (!sheet.fingerprint.empty()) json["fingerprint"] = sheet.fingerprint;
  add_fields(sheet.fields, json);
}

void read_history(const JsonValue& json, std::vector<std::string_view> known, Sheet& sheet) {
  constexpr int kMostChanges = 1 << 30;  // There is room to count on.
  if (json.has("revision")) sheet.revision = std::min(json["revision"].integer(), kMostChanges);
  if (json.has("trial")) {
    const std::vector<JsonValue> counts = json["trial"].items(4);
    sheet.trial = {counts[0].integer(), counts[1].integer(), counts[2].integer(),
                   counts[3].integer()};
  }
  sheet.is_copy = json.has("copied") && json["copied"].number() == sum_of(sheet);
  // A sheet that does not say when it was edited does not say this either.
  sheet.is_added = json.has("added")
                       ? json["added"].flag()
                       : !json.has("edited") && !json.has("copied") && sheet.revision > 0;
  if (json.has("split")) sheet.split = json["split"].word();
  if (json.has("edited")) sheet.edited = json["edited"].number();
  if (json.has("fingerprint")) sheet.fingerprint = json["fingerprint"].word();
  known.insert(known.end(),
               {"revision", "trial", "copied", "added", "split", "edited", "fingerprint"});
  sheet.fields = other_fields(json, known);
}

std::string other_fields(const JsonValue& object, const std::vector<std::string_view>& known) {
  if (!object.is_object()) object.reject("must be an object");
  Json others = Json::object();
  for (const auto& member : object.raw().items()) {
    if (std::ranges::count(known, member.key()) == 0) others[member.key()] = member.value();
  }
  return others.empty() ? "" : others.dump();
}

void add_fields(const std::string& fields, Json& object) {
  if (fields.empty()) return;
  const Json others = Json::parse(fields);
  for (const auto& member : others.items()) object.emplace(member.key(), Json(member.value()));
}

void require_class_name(const std::string& name) {
  constexpr std::size_t kLongest = 200;
  if (trim(name).empty() || name.size() > kLongest ||
      std::any_of(name.begin(), name.end(), [](unsigned char c) { return c < ' '; })) {
    fail("{} cannot name a class; use one short line", excerpt(name));
  }
}

}  // namespace haarvest::label
