#pragma once

#include <cstdint>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace haarvest {

using Json = nlohmann::ordered_json;

/// A value in a parsed document. Asking for what it is not throws an Error that gives its path.
class JsonValue {
 public:
  /// Throws Error, with the line, for text that is not JSON or nests more than 64 deep.
  static JsonValue parse(std::string_view text);

  bool is_list() const;
  bool is_object() const;
  bool is_text() const;
  /// Also for a number in quotes.
  bool is_number() const;
  /// True, false or a number.
  bool is_flag() const;

  bool has(const char* key) const;
  JsonValue operator[](const char* key) const;
  std::vector<JsonValue> items() const;
  /// The same for a list that must have `count` items.
  std::vector<JsonValue> items(std::size_t count) const;
  std::vector<std::pair<std::string, JsonValue>> members() const;

  double number() const;
  float single() const;
  int integer() const;
  std::uint64_t natural() const;
  bool flag() const;
  std::string text() const;
  /// Of text in base 64.
  std::string bytes() const;
  /// Text, or a number as it was written: for identifiers, which tools write either way.
  std::string word() const;
  std::vector<float> singles() const;
  std::vector<double> numbers() const;

  /// As it was parsed.
  const Json& raw() const { return *value_; }

  [[noreturn]] void reject(const std::string& problem) const;

 private:
  JsonValue(std::shared_ptr<const Json> root, const Json& value);
  JsonValue child(const Json& value) const { return {root_, value}; }

  std::shared_ptr<const Json> root_;
  const Json* value_;
};

/// The number with the fewest digits that reads back as this float.
double shortest(float value);
std::vector<double> shortest(const std::vector<float>& values);

/// On one line. Bytes that are not UTF-8 are replaced.
std::string compact_json(const Json& value);

/// An object with each member, and each item of a member's list of objects, on a line of its own.
std::string format_json(const Json& object);

/// A quoted JSON string. Bytes that are not UTF-8 are replaced.
std::string json_string(const std::string& text);

/// Checks the "format" and "version" members of a saved model.
void require_format(const JsonValue& root, const std::string& format, int newest_version);

}  // namespace haarvest
