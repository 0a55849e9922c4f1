#include "dataset/formats/json_labels.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace haarvest {
namespace {

bool is_set(const JsonValue& value) {
  return value.is_text() ? is_yes(value.text()) : value.is_flag() && value.flag();
}

void add_numbers(const JsonValue& value, std::vector<double>& numbers) {
  if (!value.is_list()) return numbers.push_back(value.is_number() ? value.number() : NAN);
  for (const JsonValue& item : value.items()) add_numbers(item, numbers);
}

}  // namespace

JsonValue parse_label_json(std::string_view text) {
  require_plain_text(text);
  std::string strict;
  std::size_t copied = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') in_string = !in_string;
    if (in_string) {
      i += text[i] == '\\' ? 1 : 0;
      continue;
    }
    for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
      if (text[i] != word[0] || !text.substr(i).starts_with(word)) continue;
      strict.append(text.substr(copied, i - copied)).append("null");
      copied = i + word.size();
      i = copied - 1;
    }
  }
  return JsonValue::parse(copied == 0 ? text : strict.append(text.substr(copied)));
}

double number_at(const JsonValue& object, const char* key) {
  return object.has(key) && object[key].is_number() ? object[key].number() : NAN;
}

std::string word_at(const JsonValue& object, std::initializer_list<const char*> keys) {
  for (const char* key : keys) {
    if (object.has(key)) return std::string(trim(object[key].word()));
  }
  return {};
}

std::vector<JsonValue> items_at(const JsonValue& object, const char* key) {
  return object.has(key) ? object[key].items() : std::vector<JsonValue>{};
}

std::vector<double> numbers_at(const JsonValue& object, const char* key) {
  std::vector<double> numbers;
  if (object.has(key)) add_numbers(object[key], numbers);
  return numbers;
}

bool flag_at(const JsonValue& object, const char* key) {
  return object.has(key) && is_set(object[key]);
}

bool has_ignoring_flag(const JsonValue& object) {
  return object.is_object() && std::ranges::any_of(object.members(), [](const auto& member) {
           return is_ignoring(member.first) && is_set(member.second);
         });
}

LabelShape box_in(const JsonValue& object) {
  return LabelShape::box(number_at(object, "x"), number_at(object, "y"), number_at(object, "width"),
                         number_at(object, "height"));
}

}  // namespace haarvest
