#include "base/outputs.h"

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "base/bytes.h"
#include "base/errors.h"
#include "base/files.h"
#include "base/text.h"
#include "base/xml.h"

namespace haarvest {
namespace {

namespace fs = std::filesystem;

/// In the order of OutputKind. Those in marks must stay as they are.
constexpr std::array kKindNames{
    "detector",         "classifier",    "checkpoint",      "C export",       "converted set",
    "table of results", "report",        "file of samples", "list of scenes", "table of events",
    "drawing",          "redacted copy", "cutout"};

std::string start_of(const fs::path& file) {
  std::string start(256, '\0');
  std::ifstream in(file, std::ios::binary);
  start.resize(in.read(start.data(), std::ssize(start)).gcount());
  return start;
}

bool is_saved_as(const fs::path& file, std::string_view format) {
  const std::string text = read_file(file);
  // A checkpoint's header ends at a NUL.
  return JsonValue::parse(std::string_view(text).substr(0, text.find('\0')))["format"].text() ==
         format;
}

bool is_own_xml(const fs::path& file) {
  const std::string text = read_file(file);
  return !XmlDocument(text).root().child("haarvest").empty();
}

bool is_sealed(const fs::path& file) {
  const JsonValue root = JsonValue::parse(read_file(file));
  if (!root.is_object()) return false;
  Json again = root.raw();
  seal(again);
  return again == root.raw();
}

/// It has a count and an area, and then each sample in two bytes a pixel, after one more.
bool is_vec_file(const fs::path& file) {
  constexpr std::size_t kHeader = 12;
  const std::string start = start_of(file);
  return start.size() >= kHeader &&
         fs::file_size(file) == kHeader + little_endian(start.substr(0, 4)) *
                                              (2 * little_endian(start.substr(4, 4)) + 1);
}

/// Each picture's name has its number and its one box.
bool is_scene_list(const fs::path& file) {
  const std::string text = read_file(file);
  return std::ranges::all_of(split(text, "\r\n"), [](std::string_view line) {
    const std::vector<std::string_view> words = split(line, " _.");
    const auto is_same = [](auto a, auto b) { return parse_number(a) == parse_number(b); };
    return words.size() == 11 &&
           std::equal(words.begin() + 7, words.end(), words.begin() + 1, is_same);
  });
}

bool is_earlier(const fs::path& file, OutputKind kind, const MarkReader& read_mark) {
  const std::string start = start_of(file);
  switch (kind) {
    case OutputKind::kDetector:
      return start.starts_with('<') ? is_own_xml(file) : is_saved_as(file, "haarvest-cascade");
    case OutputKind::kClassifier: return is_saved_as(file, "haarvest-classifier");
    case OutputKind::kCheckpoint:
      return start.starts_with("{\n  \"format\": \"haarvest-checkpoint\"");
    case OutputKind::kCSource:
      return start.starts_with(
          "/* A boosted cascade as a complete detector, exported by haarvest.");
    case OutputKind::kLabels: return is_sealed(file);
    case OutputKind::kResults: return start.starts_with("image,x,y,width,height,score");
    case OutputKind::kEvents:
      return start.starts_with("frame,seconds,event,place,") ||
             (start.starts_with("{\"frame\": ") &&
              start.find(", \"event\": ") != std::string::npos);
    case OutputKind::kReport: return start.find(mark_of(kind)) != std::string::npos;
    case OutputKind::kSamples: return is_vec_file(file);
    case OutputKind::kSceneList: return is_scene_list(file);
    default: return read_mark && read_mark(file) == kind;
  }
}

bool has_content(const fs::path& file) {
  std::error_code ignored;
  return fs::is_regular_file(file, ignored) && !fs::is_empty(file, ignored);
}

/// Empty for a device or a pipe, which any number of outputs may share.
fs::path target_of(const fs::path& file) {
  std::error_code ignored;
  if (file.empty() || fs::is_other(file, ignored)) return {};
  return fs::weakly_canonical(fs::absolute(file), ignored);
}

[[noreturn]] void refuse_to_replace_input(const fs::path& output) {
  throw OptionError(
      fmt::format("writing {} would replace an input; name another place", output.string()));
}

}  // namespace

std::string mark_of(OutputKind kind) {
  return std::string("haarvest ") + kKindNames.at(static_cast<std::size_t>(kind));
}

std::optional<OutputKind> kind_marked_in(std::string_view text) {
  for (const OutputKind kind : {OutputKind::kDrawing, OutputKind::kRedacted, OutputKind::kCutout}) {
    if (text.find(mark_of(kind)) != std::string_view::npos) return kind;
  }
  return std::nullopt;
}

void seal(Json& coco) {
  coco["info"] = {{"description", mark_of(OutputKind::kLabels)}};
  coco["info"]["checksum"] = checksum(format_json(coco));
}

void require_replaceable(const fs::path& file, OutputKind kind, const MarkReader& read_mark) {
  bool may_replace = !has_content(file);
  try {
    may_replace = may_replace || is_earlier(file, kind, read_mark);
  } catch (const Error&) {
    may_replace = false;
  }
  require_option(may_replace,
                 "writing {} would replace a file that haarvest did not write as a {}{}; remove it "
                 "or name another place",
                 file.string(), kKindNames.at(static_cast<std::size_t>(kind)),
                 kind == OutputKind::kLabels ? ", or that was changed since" : "");
}

void require_vacant(const fs::path& place) {
  require_option(is_vacant(place), "{} is there already{}; remove it or name another place",
                 place.string(), fs::is_directory(place) ? ", and is not empty" : "");
}

void Outputs::check(const fs::path& file, OutputKind kind) const {
  require_option(!targets_.contains(target_of(file)),
                 "two outputs would both be written to {}; name another place for one",
                 file.string());
  if (has_content(file) && inputs_.contains(stamp_of(file))) refuse_to_replace_input(file);
  require_replaceable(file, kind, read_mark_);
}

void Outputs::add(const fs::path& file, OutputKind kind) {
  const fs::path target = target_of(file);
  if (target.empty()) return;
  check(file, kind);
  targets_.insert(target);
  if (has_content(file)) replaced_[stamp_of(file)] = file;
}

void Outputs::protect(const fs::path& input) {
  const FileStamp stamp = stamp_of(input);
  if (const auto output = replaced_.find(stamp); output != replaced_.end())
    refuse_to_replace_input(output->second);
  inputs_.insert(stamp);
}

}  // namespace haarvest
