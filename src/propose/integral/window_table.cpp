#include "propose/integral/window_table.h"

#include <algorithm>
#include <cmath>

#include "base/aligned.h"
#include "base/parallel.h"
#include "propose/integral/table_kernel.h"
#include "propose/integral/window_sums.h"

namespace haarvest {
namespace {

constexpr std::size_t kLineEntries = kCacheLine / sizeof(std::uint32_t);
static_assert(kTableBatch == kRowSlack);

}  // namespace

void WindowTable::assign(std::span<const GrayView> windows, bool with_tilted) {
  window_ = windows.empty() ? Size{} : windows.front().size();
  size_ = windows.size();
  pitch_ = padded_size() + kLineEntries;  // An odd count of cache lines spreads rows over the sets.
  corner_count_ = WindowSums::index_of({0, window_.height + 1}, with_tilted, window_);
  if (corner_count_ * pitch_ > capacity_) {
    capacity_ = corner_count_ * pitch_;
    storage_ = std::make_unique_for_overwrite<std::uint32_t[]>(capacity_ + kLineEntries);
    entries_ = line_start_from(storage_.get());
  }
  normalisers_.assign(pitch_, 0);
  for (std::size_t corner = 0; corner < corner_count_; ++corner)
    std::fill_n(entries_ + corner * pitch_ + padded_size(), kLineEntries, 0);
  parallel_chunks(size_, 16 * kTableBatch, [&](std::size_t begin, std::size_t end) {
    for (std::size_t first = begin; first < end; first += kTableBatch)
      add_batch(windows.subspan(first, std::min(kTableBatch, end - first)), first, with_tilted);
  });
}

void WindowTable::add_batch(std::span<const GrayView> windows, std::size_t first,
                            bool with_tilted) {
  std::array<std::uint32_t, kTableBatch> squares{};
  sum_windows(windows, entries_ + first, pitch_, squares.data());
  if (with_tilted) add_tilted_entries(first);
  const Rect inner = inner_rect(window_);
  if (inner.empty()) return;
  const auto corners = corners_of(inner, false);
  for (std::size_t i = 0; i < windows.size(); ++i) {
    const auto at = [&](int corner) {
      return row(WindowSums::index_of(corners[corner], false, window_))[first + i];
    };
    const float normaliser = normaliser_of(window_, at(0) - at(1) - at(2) + at(3), squares[i]);
    normalisers_[first + i] = std::isfinite(normaliser) ? normaliser : 0;
  }
}

/// As WindowSums does it, for a batch of windows.
void WindowTable::add_tilted_entries(std::size_t first) {
  using Batch = std::array<std::uint32_t, kTableBatch>;
  std::vector<Batch> rising(window_.width + window_.height + 1);
  std::vector<Batch> falling(rising.size());
  const auto at = [&](int x, int y, bool tilted) {
    return entries_ + WindowSums::index_of({x, y}, tilted, window_) * pitch_ + first;
  };
  const auto add_row_sum = [&](int x, int y, Batch& sums) {
    const std::uint32_t* below = at(x, y, false);
    const std::uint32_t* above = at(x, y - 1, false);
    for (std::size_t i = 0; i < kTableBatch; ++i) sums[i] += below[i] - above[i];
    return sums;
  };
  for (int x = 0; x <= window_.width; ++x) std::fill_n(at(x, 0, true), kTableBatch, 0);
  for (int y = 1; y <= window_.height; ++y) {
    for (int x = 0; x <= window_.width; ++x) {
      const Batch up = add_row_sum(x, y, rising[x + y]);
      const Batch down = add_row_sum(std::max(x - 1, 0), y, falling[x - y + window_.height]);
      std::transform(up.begin(), up.end(), down.begin(), at(x, y, true), std::minus<>());
    }
  }
}

}  // namespace haarvest
