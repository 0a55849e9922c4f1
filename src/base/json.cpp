#include "base/json.h"

#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <optional>

#include "base/base64.h"
#include "base/errors.h"
#include "base/text.h"

namespace haarvest {
namespace {

constexpr double kLargestSingle = 3.4028235e38;

/// Where the string that starts at `open` has its closing quote, or the text's end.
std::size_t end_of_string(std::string_view text, std::size_t open) {
  for (std::size_t close = open; (close = text.find('"', close + 1)) < text.size();) {
    const std::size_t backslashes = close - 1 - text.find_last_not_of('\\', close - 1);
    if (backslashes % 2 == 0) return close;
  }
  return text.size();
}

/// Whether it stands for itself in JSON.
bool is_plain(std::string_view text) {
  std::uint8_t others = 0;
  for (const char c : text)
    others |= static_cast<std::uint8_t>(static_cast<signed char>(c) < ' ') |
              static_cast<std::uint8_t>(c == '\\');
  return others == 0;
}

/// Gives the long, plain strings that are members' values. It also limits the depth, since the
/// library copies nested values recursively.
std::vector<std::string_view> survey(std::string_view text) {
  constexpr int kDeepest = 64;
  constexpr std::size_t kLong = 1024;
  std::vector<std::string_view> found;
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    depth += c == '[' || c == '{' ? 1 : 0;
    depth -= c == ']' || c == '}' ? 1 : 0;
    if (depth > kDeepest) fail("the JSON nests deeper than the limit of {}", kDeepest);
    if (c != '"') continue;
    const std::size_t open = std::exchange(i, end_of_string(text, i));
    const std::string_view inside = text.substr(open + 1, i - open - 1);
    if (inside.size() >= kLong && text.substr(0, open).ends_with(':') && is_plain(inside))
      found.push_back(inside);
  }
  return found;
}

/// A stand-in is a null character and then the number of a string.
void replace_stand_ins(Json& value, const std::vector<std::string_view>& strings) {
  if (value.is_structured()) {
    for (Json& item : value) replace_stand_ins(item, strings);
  } else if (auto* text = value.get_ptr<std::string*>();
             text != nullptr && text->starts_with('\0')) {
    *text = strings[std::stoul(text->substr(1))];
  }
}

/// The library reads a string a character at a time, so it is spared the weights of a model.
Json parsed(std::string_view text) {
  constexpr std::string_view kNull = "\\u0000";
  const std::vector<std::string_view> strings = survey(text);
  if (strings.empty() || text.find(kNull) != std::string_view::npos) return Json::parse(text);
  std::string rest;
  const char* done = text.data();
  for (std::size_t i = 0; i < strings.size(); ++i) {
    rest.append(done, strings[i].data()).append(kNull).append(std::to_string(i));
    done = strings[i].data() + strings[i].size();
  }
  Json root = Json::parse(rest.append(done, text.data() + text.size()), nullptr, false);
  if (root.is_discarded()) return Json::parse(text);  // For an error with the right column.
  replace_stand_ins(root, strings);
  return root;
}

/// It is sought only for an error, since keeping every value's path would slow the reading.
std::optional<std::string> path_between(const Json& from, const Json& to) {
  if (&from == &to) return "";
  if (!from.is_structured()) return std::nullopt;
  for (auto item = from.begin(); item != from.end(); ++item) {
    if (const auto rest = path_between(*item, to))
      return (from.is_array() ? fmt::format("[{}]", item - from.begin()) : "." + item.key()) +
             *rest;
  }
  return std::nullopt;
}

}  // namespace

JsonValue::JsonValue(std::shared_ptr<const Json> root, const Json& value)
    : root_(std::move(root)), value_(&value) {}

JsonValue JsonValue::parse(std::string_view text) {
  try {
    const auto root = std::make_shared<const Json>(parsed(text));
    return {root, *root};
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    fail("damaged JSON: {}", message.substr(message.find(']') + 2, 200));
  }
}

void JsonValue::reject(const std::string& problem) const {
  const std::string path = path_between(*root_, *value_).value_or("");
  fail("{} {}", path.empty() ? "the top level" : path.substr(path[0] == '.' ? 1 : 0), problem);
}

bool JsonValue::is_list() const { return value_->is_array(); }

bool JsonValue::is_object() const { return value_->is_object(); }

bool JsonValue::is_text() const { return value_->is_string(); }

bool JsonValue::is_number() const {
  return value_->is_number() || (is_text() && parse_number(trim(text())));
}

bool JsonValue::is_flag() const { return value_->is_boolean() || is_number(); }

bool JsonValue::has(const char* key) const {
  const auto found = value_->find(key);
  return found != value_->end() && !found->is_null();
}

JsonValue JsonValue::operator[](const char* key) const {
  const auto found = value_->find(key);
  if (found == value_->end() || found->is_null()) reject(fmt::format("has no \"{}\"", key));
  return child(*found);
}

std::vector<JsonValue> JsonValue::items() const {
  if (!value_->is_array()) reject("must be a list");
  std::vector<JsonValue> items;
  items.reserve(value_->size());
  for (const Json& item : *value_) items.push_back(child(item));
  return items;
}

std::vector<JsonValue> JsonValue::items(std::size_t count) const {
  std::vector<JsonValue> all = items();
  if (all.size() != count) reject(fmt::format("must have {} items, not {}", count, all.size()));
  return all;
}

std::vector<std::pair<std::string, JsonValue>> JsonValue::members() const {
  if (!value_->is_object()) reject("must be an object");
  std::vector<std::pair<std::string, JsonValue>> members;
  for (auto member = value_->begin(); member != value_->end(); ++member) {
    members.emplace_back(member.key(), child(*member));
  }
  return members;
}

double JsonValue::number() const {
  if (value_->is_number()) return value_->get<double>();
  // Some labelling tools quote their numbers.
  const auto quoted = value_->is_string() ? parse_number(trim(text())) : std::nullopt;
  if (!quoted) reject("must be a number");
  return *quoted;
}

float JsonValue::single() const {
  const double value = number();
  if (std::abs(value) > kLargestSingle) reject("is too large");
  return static_cast<float>(value);
}

int JsonValue::integer() const {
  const double value = number();
  if (value != std::rint(value) || std::abs(value) > std::numeric_limits<int>::max()) {
    reject("must be a whole number within 32 bits");
  }
  return static_cast<int>(value);
}

std::uint64_t JsonValue::natural() const {
  if (!value_->is_number_unsigned()) reject("must be a whole number from 0 up");
  return value_->get<std::uint64_t>();
}

bool JsonValue::flag() const { return value_->is_boolean() ? value_->get<bool>() : number() != 0; }

std::string JsonValue::text() const {
  if (!value_->is_string()) reject("must be text");
  return value_->get<std::string>();
}

std::string JsonValue::bytes() const {
  if (!value_->is_string()) reject("must be text");
  try {
    return from_base64(value_->get_ref<const std::string&>());
  } catch (const Error& error) {
    reject(error.what());
  }
}

std::string JsonValue::word() const {
  if (value_->is_number_integer()) return value_->dump();
  return value_->is_number() ? fmt::format("{}", number()) : text();
}

std::vector<float> JsonValue::singles() const {
  std::vector<float> values;
  for (const double value : numbers()) {
    if (std::abs(value) > kLargestSingle) items()[values.size()].reject("is too large");
    values.push_back(static_cast<float>(value));
  }
  return values;
}

std::vector<double> JsonValue::numbers() const {
  if (!value_->is_array()) reject("must be a list");
  std::vector<double> values;
  values.reserve(value_->size());
  for (const Json& item : *value_)
    values.push_back(item.is_number() ? item.get<double>() : child(item).number());
  return values;
}

double shortest(float value) {
  const double brief = parse_number(fmt::format("{}", value)).value_or(value);
  return static_cast<float>(brief) == value ? brief : value;
}

std::vector<double> shortest(const std::vector<float>& values) {
  std::vector<double> brief;
  brief.reserve(values.size());
  for (const float value : values) brief.push_back(shortest(value));
  return brief;
}

std::string compact_json(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string format_json(const Json& object) {
  std::string text = "{";
  for (auto member = object.begin(); member != object.end(); ++member) {
    text += fmt::format("{}\n  {}: ", text.size() > 1 ? "," : "", json_string(member.key()));
    if (!member->is_array() || member->empty() || !member->front().is_object()) {
      text += compact_json(*member);
      continue;
    }
    for (const Json& item : *member) {
      text += (&item == &member->front() ? "[\n    " : ",\n    ") + compact_json(item);
    }
    text += "\n  ]";
  }
  return text + "\n}\n";
}

std::string json_string(const std::string& text) { return compact_json(text); }

void require_format(const JsonValue& root, const std::string& format, int newest_version) {
  if (!root.has("format")) fail("is JSON, but no haarvest model");
  if (const std::string found = root["format"].text(); found != format) {
    fail(
        "holds a {}, but a '{}' is needed: `train` makes cascades for `detect`, and `fit` makes "
        "classifiers for `predict`",
        excerpt(found), format);
  }
  if (const int version = root["version"].integer(); version < 1 || version > newest_version) {
    fail("has format version {}, and this release reads up to {}; upgrade haarvest", version,
         newest_version);
  }
}

}  // namespace haarvest
