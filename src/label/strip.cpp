#include "label/strip.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "base/system_calls.h"

namespace haarvest::label {
namespace {

/// More would only blot a thumbnail out.
constexpr std::size_t kMostTileBoxes = 200;

/// Finer than Status, by whether there are objects.
std::string_view tile_status(const Sheet& sheet) {
  if (sheet.status == Status::kDraft) return "draft";
  const bool has_object =
      std::ranges::any_of(sheet.boxes, [](const Box& box) { return !box.annotation.ignored; });
  if (sheet.status == Status::kNew) return has_object ? "proposed" : "new";
  return has_object ? "done" : "empty";
}

Json tile_of(const Sheet& sheet, int index, const std::filesystem::path& folder) {
  std::vector<Box> boxes;
  for (std::size_t i = 0; i < std::min(sheet.boxes.size(), kMostTileBoxes); ++i)
    boxes.push_back({sheet.boxes[i].annotation});
  return {{"index", index},
          {"name", sheet.name},
          {"status", tile_status(sheet)},
          {"width", sheet.size.width},
          {"height", sheet.size.height},
          {"boxes", to_json(boxes)},
          {"stamp", fmt::format("{}", fmt::join(stamp_of(folder / sheet.name), "."))}};
}

}  // namespace

Json strip_of(const Store& store, const JsonValue& request) {
  const std::string wanted_class = request["class"].text();
  const std::string wanted_status = request["status"].text();
  const int current = request["current"].integer();
  const std::size_t first = request["first"].natural();
  const std::size_t count = request["count"].natural();
  Json strip;
  store.view([&](const Shown& shown) {
    // Each filter's counts are of the pictures that the other lets through. "" stands for any.
    std::map<std::string_view, int> by_class;
    std::map<std::string_view, int> by_status;
    std::vector<int> matches;
    std::vector<std::string_view> classes;
    for (std::size_t index = 0; index < shown.sheets.size(); ++index) {
      if (shown.gone[index]) continue;
      classes = {""};
      const auto has = [&](std::string_view name) { return std::ranges::count(classes, name) > 0; };
      for (const auto& [box, fields] : shown.sheets[index].boxes) {
        if (!box.ignored && !has(box.name)) classes.emplace_back(box.name);
      }
      const std::string_view status = tile_status(shown.sheets[index]);
      if (has(wanted_class)) {
        ++by_status[""];
        ++by_status[status];
      }
      if (!wanted_status.empty() && status != wanted_status) continue;
      for (const std::string_view name : classes) ++by_class[name];
      if (has(wanted_class)) matches.push_back(static_cast<int>(index));
    }
    const auto [place, after] = std::equal_range(matches.begin(), matches.end(), current);
    strip = {{"total", matches.size()},
             {"place", place - matches.begin()},
             {"before", place == matches.begin() ? Json() : Json(place[-1])},
             {"after", after == matches.end() ? Json() : Json(*after)},
             {"classes", Json::array()},
             {"statuses", Json::array()},
             {"tiles", Json::array()}};
    for (const auto& [name, pictures] : by_class) strip["classes"].push_back({name, pictures});
    for (const auto& [name, pictures] : by_status) strip["statuses"].push_back({name, pictures});
    for (std::size_t at = first; at < matches.size() && at - first < count; ++at)
      strip["tiles"].push_back(tile_of(shown.sheets[matches[at]], matches[at], store.folder()));
  });
  return strip;
}

}  // namespace haarvest::label
