#include "base/text.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <clocale>
#include <cmath>
#include <cstdlib>
#include <unordered_set>

#include "base/addresses.h"
#include "haarvest/error.h"

namespace haarvest {

std::string_view trim(std::string_view text, std::string_view junk) {
  const std::size_t first = text.find_first_not_of(junk);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(junk) - first + 1);
}

std::string_view without_bom(std::string_view text) {
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

void require_plain_text(std::string_view text) {
  if (text.find('\0') != std::string_view::npos) {
    throw Error("is UTF-16 or not text at all; save it as UTF-8 text");
  }
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

bool is_utf8(std::string_view text) {
  int owed = 0;
  for (const char c : text) {
    const int ones = std::countl_one(static_cast<unsigned char>(c));
    if ((ones == 1) != (owed > 0) || ones > 4) return false;
    owed = ones > 1 ? ones - 1 : owed - ones;
  }
  return owed == 0;
}

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

void add_new(const std::vector<std::string>& words, std::vector<std::string>& list) {
  if (words.empty()) return;
  std::unordered_set<std::string> known(list.begin(), list.end());
  for (const std::string& word : words) {
    if (known.insert(word).second) list.push_back(word);
  }
}

std::string some_of(const std::vector<std::string>& items, std::string_view separator,
                    std::size_t most) {
  std::string text;
  for (std::size_t i = 0; i < std::min(items.size(), most + 1); ++i) {
    if (i > 0) text += separator;
    const std::size_t left = items.size() - i;
    text += i < most || left == 1 ? items[i] : "and " + std::to_string(left) + " more";
  }
  return text;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> words;
  std::size_t end = 0;
  for (std::size_t at = 0;
       (at = text.find_first_not_of(separators, end)) != std::string_view::npos;) {
    end = text.find_first_of(separators, at);
    words.push_back(text.substr(at, end - at));
  }
  return words;
}

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
#ifdef __cpp_lib_to_chars
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  const bool whole = error == std::errc{} && end == text.data() + text.size();
#else  // libc++, whose from_chars takes no fractions. strtod wants the locale's decimal point.
  if (text.empty() || text[0] == '+' || text.find_first_not_of("0123456789+-.eE") != text.npos)
    return std::nullopt;
  std::string local(text);
  std::replace(local.begin(), local.end(), '.', *std::localeconv()->decimal_point);
  char* end = nullptr;
  value = std::strtod(local.c_str(), &end);
  const bool whole = *end == '\0';
#endif
  if (!whole || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::string counting_order(std::string_view name) {
  constexpr std::size_t kDigits = 24;
  std::string key;
  for (std::size_t at = 0; at < name.size();) {
    const std::size_t digits = std::min(name.find_first_not_of("0123456789", at), name.size()) - at;
    if (digits > 0) key.append(kDigits - std::min(digits, kDigits), '0');
    key.append(name, at, std::max<std::size_t>(digits, 1));
    at += std::max<std::size_t>(digits, 1);
  }
  return key;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t kLongest = 60;
  std::string shown = without_secrets(text.substr(0, 100 * kLongest)).substr(0, kLongest);
  for (char& c : shown) {
    if (static_cast<unsigned char>(c) < ' ') c = '?';
  }
  return "'" + shown + (text.size() > kLongest ? "...'" : "'");
}

}  // namespace haarvest
