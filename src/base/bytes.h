#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "haarvest/image.h"

namespace haarvest {

inline constexpr double kMegabyte = 1 << 20;

/// Up to eight bytes as a number.
inline std::uint64_t little_endian(std::string_view bytes) {
  std::uint64_t value = 0;
  for (auto byte = bytes.rbegin(); byte != bytes.rend(); ++byte) {
    value = value << 8U | static_cast<std::uint8_t>(*byte);
  }
  return value;
}

inline std::uint64_t big_endian(std::string_view bytes) {
  return little_endian(std::string(bytes.rbegin(), bytes.rend()));
}

inline void append_little_endian(std::uint64_t value, int count, std::string& bytes) {
  for (int i = 0; i < count; ++i, value >>= 8U) bytes.push_back(static_cast<char>(value & 0xFFU));
}

inline std::string_view bytes_of(const GrayImage& picture) {
  return {reinterpret_cast<const char*>(picture.row(0)),
          static_cast<std::size_t>(picture.size().area())};
}

/// A CRC-32, to notice that data has changed. It goes on from `so_far`.
std::uint32_t checksum(std::string_view bytes, std::uint32_t so_far = 0);

}  // namespace haarvest
