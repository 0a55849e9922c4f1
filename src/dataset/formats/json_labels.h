#pragma once

// What the readers of JSON label files share.

#include <initializer_list>

#include "base/json.h"
#include "dataset/formats/formats.h"

namespace haarvest {

/// Takes the NaN and Infinity that Python writes as null.
JsonValue parse_label_json(std::string_view text);

/// NaN if there is no such member, or it is no number.
double number_at(const JsonValue& object, const char* key);
/// The first of these members that is there, as text; or "".
std::string word_at(const JsonValue& object, std::initializer_list<const char*> keys);
/// Empty if there is no such member.
std::vector<JsonValue> items_at(const JsonValue& object, const char* key);
/// The numbers in a list or a list of lists, with NaN for anything else.
std::vector<double> numbers_at(const JsonValue& object, const char* key);
/// False if there is no such member.
bool flag_at(const JsonValue& object, const char* key);
/// Whether a member such as "difficult" is set.
bool has_ignoring_flag(const JsonValue& object);
/// From x, y, width and height.
LabelShape box_in(const JsonValue& object);

}  // namespace haarvest
