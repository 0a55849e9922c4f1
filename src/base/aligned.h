#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <vector>

namespace haarvest {

inline constexpr std::size_t kCacheLine = 64;

/// The first start of a cache line at or after `values`.
template <typename T>
T* line_start_from(T* values) {
  const std::size_t past_line = reinterpret_cast<std::uintptr_t>(values) % kCacheLine;
  const std::size_t skipped = (kCacheLine - past_line) % kCacheLine / sizeof(T);
  return values + skipped;
}

/// Grows the buffer as needed, and gives room in it for `count` values from the start of a cache
/// line. What they hold is arbitrary.
template <typename T>
T* aligned_room(std::vector<T>& buffer, std::size_t count) {
  constexpr std::size_t kPerLine = kCacheLine / sizeof(T);
  if (buffer.size() < count + kPerLine) buffer.resize(count + kPerLine);
  return line_start_from(buffer.data());
}

template <typename T>
struct AlignedAllocator {
  using value_type = T;

  AlignedAllocator() = default;
  template <typename Other>
  explicit AlignedAllocator(const AlignedAllocator<Other>& /*other*/) {}

  T* allocate(std::size_t count) {
    return static_cast<T*>(::operator new(count * sizeof(T), std::align_val_t{kCacheLine}));
  }
  void deallocate(T* values, std::size_t /*count*/) {
    ::operator delete(values, std::align_val_t{kCacheLine});
  }
  bool operator==(const AlignedAllocator&) const = default;
};

/// It starts on a line of the cache.
template <typename T>
using AlignedVector = std::vector<T, AlignedAllocator<T>>;

}  // namespace haarvest
