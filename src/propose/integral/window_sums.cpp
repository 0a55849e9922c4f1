#include "propose/integral/window_sums.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace haarvest {

bool fits(const Rect& rect, bool tilted, Size window) {
  const auto small = [](int value) { return value >= 0 && value <= kMaxWindowSide; };
  if (!small(rect.x) || !small(rect.y) || !small(rect.width) || !small(rect.height)) return false;
  const auto corners = corners_of(rect, tilted);
  return std::all_of(corners.begin(), corners.end(), [&](Corner corner) {
    return corner.x >= 0 && corner.x <= window.width && corner.y <= window.height;
  });
}

float normaliser_of(Size window, std::uint32_t sum, std::uint32_t squares) {
  const double total = sum;
  const double spread = static_cast<double>(inner_rect(window).area()) * squares - total * total;
  return spread > 0 ? static_cast<float>(1 / std::sqrt(spread))
                    : std::numeric_limits<float>::infinity();
}

float largest_normaliser(Size window, float min_deviation) {
  const auto area = static_cast<double>(inner_rect(window).area());
  // No window with any deviation at all has a normaliser above 1.
  const double limit = std::min(1 / std::max<double>(min_deviation, 1e-9), 2 * area);
  auto largest = static_cast<float>(limit / area * (1 + 1e-6));
  while (!(area * largest < limit)) largest = std::nextafter(largest, 0.0F);
  return largest;
}

void WindowSums::assign(GrayView window, bool with_tilted) {
  size_ = window.size();
  const std::size_t pitch = size_.width + 1;
  entries_.assign(pitch * (size_.height + 1) * (with_tilted ? 2 : 1), 0);
  std::uint32_t squares = 0;  // Modulo 2^32, as in OpenCV.
  for (int y = 0; y < size_.height; ++y) {
    const std::uint8_t* pixels = window.row(y);
    const std::uint32_t* above = &entries_[y * pitch + 1];
    std::uint32_t* out = &entries_[(y + 1) * pitch + 1];
    std::uint32_t running = 0;
    for (int x = 0; x < window.width; ++x) {
      running += pixels[x];
      out[x] = above[x] + running;
    }
    if (y == 0 || y == size_.height - 1) continue;
    for (int x = 1; x < window.width - 1; ++x) squares += pixels[x] * pixels[x];
  }
  if (with_tilted) add_tilted_entries();

  const Rect inner = inner_rect(size_);
  normaliser_ = normaliser_of(size_, inner.empty() ? 0 : sum(inner, false), squares);
}

void WindowSums::add_tilted_entries() {
  // Each entry is the difference of the rows' running sums, gathered along its two diagonals.
  std::vector<std::uint32_t> rising(size_.width + size_.height + 1);
  std::vector<std::uint32_t> falling(rising.size());
  const auto row_sum = [&](int x, int y) {
    return entries_[index_of({x, y}, false, size_)] - entries_[index_of({x, y - 1}, false, size_)];
  };
  for (int y = 1; y <= size_.height; ++y) {
    for (int x = 0; x <= size_.width; ++x) {
      rising[x + y] += row_sum(x, y);
      falling[x - y + size_.height] += row_sum(std::max(x - 1, 0), y);
      entries_[index_of({x, y}, true, size_)] = rising[x + y] - falling[x - y + size_.height];
    }
  }
}

}  // namespace haarvest
