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
  std::array<std::uint8_t, 256> values{};  // One more than each digit's.
  for (std::size_t i = 0; i < kBase64Digits.size(); ++i)
    values[static_cast<std::uint8_t>(kBase64Digits[i])] = static_cast<std::uint8_t>(i + 1);
  text = text.substr(0, text.find_last_not_of('=') + 1);
  std::string bytes(text.size() * 3 / 4, '\0');
  char* out = bytes.data();
  unsigned bits = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const unsigned value = values[static_cast<std::uint8_t>(text[i])];
    if (value == 0) fail("character {} is not of base 64", i + 1);
    bits = bits << 6U | (value - 1);
    if (i % 4 != 0) *out++ = static_cast<char>(bits >> (6 - 2 * (i % 4)));
  }
  return bytes;
}

}  // namespace haarvest
