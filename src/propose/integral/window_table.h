#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "haarvest/image.h"

namespace haarvest {

/// Rows are read in whole vectors, past the last value asked for. They are padded to a multiple of
/// this.
inline constexpr std::size_t kRowSlack = 32;

/// The integral images of many windows, a row for each corner. A feature's values on all of them
/// are a sum of a few rows, and equal WindowSums' bit for bit.
class WindowTable {
 public:
  WindowTable() = default;
  WindowTable(std::span<const GrayView> windows, bool with_tilted) { assign(windows, with_tilted); }
  /// Keeps its memory where that is enough.
  void assign(std::span<const GrayView> windows, bool with_tilted);

  Size window() const { return window_; }
  std::size_t size() const { return size_; }
  std::size_t corner_count() const { return corner_count_; }

  /// The entries of the corner that WindowSums::index_of numbers so.
  const std::uint32_t* row(std::size_t corner) const { return entries_ + corner * pitch_; }
  const float* normalisers() const { return normalisers_.data(); }
  /// The size, with the padding that may be read.
  std::size_t padded_size() const { return (size_ + kRowSlack - 1) / kRowSlack * kRowSlack; }

 private:
  void add_batch(std::span<const GrayView> windows, std::size_t first, bool with_tilted);
  void add_tilted_entries(std::size_t first);

  Size window_;
  std::size_t size_ = 0;
  std::size_t pitch_ = 0;
  std::size_t corner_count_ = 0;
  std::size_t capacity_ = 0;
  std::unique_ptr<std::uint32_t[]> storage_;
  std::uint32_t* entries_ = nullptr;  ///< In the storage, at the start of a cache line.
  std::vector<float> normalisers_;    ///< 0 for a window without any deviation.
};

}  // namespace haarvest
