#include "feature/window_table.h"

#include <algorithm>
#include <cmath>

#include "base/parallel.h"
#include "feature/table_kernels.h"
#include "feature/window_sums.h"

namespace haarvest {
namespace {

/// Windows are added a cache line of each row at a time.
constexpr std::size_t kBatch = 16;

std::size_t rounded_up(std::size_t count) {
  return (count + kRowSlack - 1) / kRowSlack * kRowSlack;
}

}  // namespace

HaarTerms terms_of(const Geometry& geometry, Size window) {
  HaarTerms terms{.count = geometry.count};
  std::size_t next = 0;
  for (int i = 0; i < geometry.count; ++i) {
    terms.weights[i] = geometry.rects[i].weight;
    for (const Corner corner : corners_of(geometry.rects[i].rect, geometry.tilted)) {
      terms.corners[next++] = WindowSums::index_of(corner, geometry.tilted, window);
    }
  }
  return terms;
}

WindowTable::WindowTable(std::span<const GrayView> windows, bool with_tilted)
    : window_(windows.empty() ? Size{} : windows.front().size()),
      size_(windows.size()),
      pitch_(rounded_up(size_) +
             kBatch),  // An odd count of cache lines spreads rows over the sets.
      corner_count_(WindowSums::index_of({0, window_.height + 1}, with_tilted, window_)),
      entries_(std::make_unique_for_overwrite<std::uint32_t[]>(corner_count_ * pitch_)),
      normalisers_(pitch_) {
  parallel_chunks(pitch_, 16 * kBatch, [&](std::size_t begin, std::size_t end) {
    WindowSums sums;
    std::vector<std::uint32_t> batch(corner_count_ * kBatch);
    for (std::size_t first = begin; first < end; first += kBatch) {
      for (std::size_t i = first; i < std::min(first + kBatch, size_); ++i) {
        sums.assign(windows[i], with_tilted);
        normalisers_[i] = std::isfinite(sums.normaliser()) ? sums.normaliser() : 0;
        const std::span<const std::uint32_t> entries = sums.entries();
        for (std::size_t c = 0; c < entries.size(); ++c) batch[c * kBatch + i - first] = entries[c];
      }
      for (std::size_t c = 0; c < corner_count_; ++c) {
        std::copy_n(&batch[c * kBatch], kBatch, &entries_[c * pitch_ + first]);
      }
    }
  });
}

void WindowTable::haar(const HaarTerms& terms, std::span<float> values, std::size_t first) const {
  std::array<const std::uint32_t*, 12> rows{};
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = row(terms.corners[i]) + first;
  haar_rows(rows, std::span(terms.weights).first(terms.count), &normalisers_[first], values);
}

void WindowTable::lbp(const Rect& cell, std::span<float> codes, std::size_t first) const {
  std::array<const std::uint32_t*, 16> rows{};
  for (int i = 0; i < 16; ++i) {
    const Corner corner{cell.x + i % 4 * cell.width, cell.y + i / 4 * cell.height};
    rows[i] = row(WindowSums::index_of(corner, false, window_)) + first;
  }
  lbp_rows(rows, codes);
}

std::vector<float> WindowTable::project(std::span<const float> factors) const {
  std::vector<float> scaled(rounded_up(size_));
  for (std::size_t i = 0; i < size_; ++i) scaled[i] = factors[i] * normalisers_[i];
  std::vector<float> sums(corner_count_);
  parallel_chunks(corner_count_, 32, [&](std::size_t begin, std::size_t end) {
    for (std::size_t corner = begin; corner < end; ++corner)
      sums[corner] = dot_row(row(corner), scaled);
  });
  return sums;
}

}  // namespace haarvest
