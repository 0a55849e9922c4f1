#include "base/base64.h"

#include <array>

#include "base/bytes.h"
#include "base/errors.h"

namespace haarvest {
namespace {

constexpr std::string_view kBase64Digits =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

}  // namespace

std::string to_base64(std::string_view bytes) {
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    const std::string_view group = bytes.substr(at, 3);
    const std::uint64_t bits = big_endian(group) << (8 * (3 - group.size()));
    for (std::size_t i = 0; i < 4; ++i)
      text += i <= group.size() ? kBase64Digits[(bits >> (18 - 6 * i)) & 63U] : '=';
  }
  return text;
}

std::string from_base64(std::string_view text) {
  constexpr std::uint8_t kNoDigit = 64;
  std::array<std::uint8_t, 256> values{};
  values.fill(kNoDigit);
  for (std::uint8_t i = 0; i < kNoDigit; ++i)
    values[static_cast<std::uint8_t>(kBase64Digits[i])] = i;
  text = text.substr(0, text.find_last_not_of('=') + 1);
  std::string bytes(text.size() / 4 * 3 + 3, '\0');
  char* out = bytes.data();
  unsigned seen = 0;
  const auto decode = [&](const char* four) {
    unsigned bits = 0;
    for (int i = 0; i < 4; ++i) {
      const unsigned value = values[static_cast<std::uint8_t>(four[i])];
      seen |= value;
      bits = bits << 6U | value;
    }
    for (const unsigned shift : {16U, 8U, 0U}) *out++ = static_cast<char>(bits >> shift);
  };
  const std::size_t whole = text.size() / 4 * 4;
  for (std::size_t i = 0; i < whole; i += 4) decode(&text[i]);
  decode(std::string(text.substr(whole)).append(4, kBase64Digits[0]).c_str());
  if (seen >= kNoDigit)
    fail("character {} is not of base 64", text.find_first_not_of(kBase64Digits) + 1);
  bytes.resize(text.size() * 3 / 4);
  return bytes;
}

}  // namespace haarvest
