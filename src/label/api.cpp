#include "label/api.h"

#include <algorithm>
#include <bit>
#include <map>
#include <nlohmann/json.hpp>

#include "base/errors.h"
#include "base/text.h"
#include "haarvest/media.h"
#include "image/resize.h"
#include "label/learning_curve.h"
#include "label/page_files.h"
#include "label/strip.h"
#include "scene/frame_names.h"

namespace haarvest::label {
namespace {

/// The page first gets a copy that is quick to send, and the larger one when it zooms in.
constexpr int kOverviewSide = 2560;
constexpr int kDetailSide = 10000;
constexpr int kThumbnailSide = 240;
/// Pictures that are compared for the next one. A request for one gets the plain random order.
constexpr std::size_t kChoices = 8;

Reply json_reply(const Json& json, int status = 200) {
  return {status, "application/json", compact_json(json)};
}

Reply page_file(const std::string& name) {
  for (const PageFile& file : page_files()) {
    if (file.name != name) continue;
    const char* type = name.ends_with(".js")    ? "text/javascript"
                       : name.ends_with(".css") ? "text/css"
                                                : "text/html";
    return {200, fmt::format("{}; charset=utf-8", type), std::string(file.text)};
  }
  return json_reply({{"error", "there is no such page"}}, 404);
}

Reply picture_reply(const std::filesystem::path& file, int longest) {
  Picture picture = read_picture(file);
  while (std::max(picture.width(), picture.height()) > longest &&
         std::min(picture.width(), picture.height()) > 1) {
    for (GrayImage* plane : {static_cast<GrayImage*>(&picture), &picture.cb, &picture.cr})
      *plane = halve(*plane);
  }
  return {200, "image/jpeg", encode_picture(picture, ".jpg")};
}

/// The page puts the file's stamp in the address, so a changed picture is asked for anew.
Reply thumbnail_reply(const std::filesystem::path& file) {
  const Size whole = read_picture_header(file).size;
  const int longest = std::max({whole.width, whole.height, kThumbnailSide});
  const Size size{std::max(whole.width * kThumbnailSide / longest, 1),
                  std::max(whole.height * kThumbnailSide / longest, 1)};
  Picture picture = read_picture(
      file, static_cast<int>(std::bit_floor(static_cast<unsigned>(longest / kThumbnailSide))));
  for (GrayImage* plane : {static_cast<GrayImage*>(&picture), &picture.cb, &picture.cr}) {
    if (!plane->empty()) *plane = resize_smooth(*plane, size);
  }
  return {200, "image/jpeg", encode_picture(picture, ".jpg"), true};
}

Json state_of(Store& store, const Assistant& assistant) {
  store.refresh();
  const Assistant::State learner = assistant.state();
  Json state{{"folder", std::filesystem::weakly_canonical(store.folder()).filename().string()},
             {"total", store.size()},
             {"models", learner.models},
             {"learntFrom", learner.learnt_from},
             {"busy", learner.busy},
             {"finishing", learner.finishing},
             {"fraction", learner.fraction},
             {"problem", learner.problem},
             {"finals", learner.finals},
             {"ending", learner.ending},
             {"classes", Json::array()},
             {"curve", Json::array()}};
  store.view([&](const Shown& labels) {
    std::map<std::string_view, int> counts;
    int done = 0;
    for (const Sheet& sheet : labels.sheets) {
      if (sheet.status != Status::kDone) continue;
      ++done;
      for (const Box& box : sheet.boxes)
        counts[box.annotation.name] += box.annotation.ignored ? 0 : 1;
    }
    state["done"] = done;
    state["present"] = std::count(labels.gone.begin(), labels.gone.end(), false);
    state["changes"] = labels.changes;
    state["fromVideo"] = std::ranges::any_of(labels.sheets, [](const Sheet& sheet) {
      return sheet.trial && !video_of_frame(sheet.name).empty();
    });
    for (const std::string& name : labels.classes)
      state["classes"].push_back({{"name", name}, {"count", counts[name]}});
    const LearningCurve curve = learning_curve(labels.sheets);
    for (const auto& [pictures, precision, recall] : curve.points) {
      state["curve"].push_back(
          {{"pictures", pictures}, {"precision", precision}, {"recall", recall}});
    }
    state["levelled"] = curve.has_levelled;
  });
  return state;
}

Json sheet_with_proposals(Store& store, Assistant& assistant, std::size_t index) {
  Sheet sheet = store.sheet(index);
  if (sheet.status == Status::kNew && sheet.boxes.empty())
    sheet.boxes = assistant.propose(index).value_or(std::vector<Box>());
  return to_json(sheet);
}

Reply save_sheet(Store& store, Assistant& assistant, std::size_t index, const JsonValue& request) {
  Sheet sheet = read_sheet(request);
  sheet.trial.reset();
  const bool done = sheet.status == Status::kDone;
  if (const auto proposals = done ? assistant.take_proposals(index) : std::nullopt) {
    int order = 0;
    store.view([&](const Shown& labels) {
      for (const Sheet& other : labels.sheets) order += other.status == Status::kDone ? 1 : 0;
    });
    sheet.trial = trial_of(*proposals, sheet.boxes, order);
  }
  const bool saved = store.update(index, std::move(sheet));
  if (saved && done) assistant.notice_change();
  return json_reply(to_json(store.sheet(index)), saved ? 200 : 409);
}

Reply next_picture(Assistant& assistant, const JsonValue& request) {
  std::vector<std::size_t> passed;
  for (const JsonValue& index : request["passed"].items()) passed.push_back(index.natural());
  const std::optional<std::size_t> next = assistant.next_picture(
      passed, request.has("choices") ? request["choices"].natural() : kChoices);
  return json_reply({{"index", next ? Json(*next) : Json()}});
}

}  // namespace

Reply answer(Store& store, Assistant& assistant, bool is_post, const std::string& path,
             const std::string& body) {
  const std::size_t slash = path.find('/');
  const std::string kind = path.substr(0, slash);
  const double number =
      slash == std::string::npos ? -1 : parse_number(path.substr(slash + 1)).value_or(-1);
  const bool numbered = number >= 0 && number < static_cast<double>(store.size());
  const auto index = static_cast<std::size_t>(numbered ? number : 0);
  if (!is_post) {
    if (path == "state") return json_reply(state_of(store, assistant));
    if (numbered && kind == "sheet")
      return json_reply(sheet_with_proposals(store, assistant, index));
    if (numbered && kind == "picture")
      return picture_reply(store.picture_file(index), kOverviewSide);
    if (numbered && kind == "detail") return picture_reply(store.picture_file(index), kDetailSide);
    if (numbered && kind == "thumbnail") return thumbnail_reply(store.picture_file(index));
    return page_file(path.empty() ? "index.html" : path);
  }
  const JsonValue request = JsonValue::parse(body);
  if (numbered && kind == "sheet") return save_sheet(store, assistant, index, request);
  if (path == "strip") return json_reply(strip_of(store, request));
  if (path == "next") return next_picture(assistant, request);
  if (path == "class" && request.has("from")) {
    store.rename_class(request["from"].text(), request["name"].text());
    assistant.notice_change(true);
  } else if (path == "class") {
    store.add_class(request["name"].text());
  } else if (path == "train") {
    assistant.train_final_model();
  } else {
    return json_reply({{"error", "there is no such request"}}, 404);
  }
  return json_reply(state_of(store, assistant));
}

}  // namespace haarvest::label
