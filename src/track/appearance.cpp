#include "track/appearance.h"

#include <algorithm>
#include <cmath>

#include "image/turned_box.h"

namespace haarvest {

Appearance::Appearance(PictureView frame, const Rect& box) {
  constexpr int kSamples = 4;     // On each side of a cell.
  constexpr double kInset = 0.1;  // The rim of a box is mostly background.
  const auto sample = [](int start, int length, int i) {
    const double share = kInset + (1 - 2 * kInset) * (i + 0.5) / (kSide * kSamples);
    return start + static_cast<int>(share * length);
  };
  std::array<int, std::size_t{kSide} * kSamples> xs{};
  std::array<int, std::size_t{kSide} * kSamples> ys{};
  for (int i = 0; i < kSide * kSamples; ++i) {
    xs[i] = sample(box.x, box.width, i);
    ys[i] = sample(box.y, box.height, i);
  }
  const std::array<GrayView, 3> planes{frame, frame.cb, frame.cr};
  for (int index = 0; index < kSide * kSide; ++index) {
    const int left = index % kSide * kSamples;
    const int top = index / kSide * kSamples;
    Cell& cell = cells_[index];
    cell.in_frame = xs[left] >= 0 && xs[left + kSamples - 1] < frame.width && ys[top] >= 0 &&
                    ys[top + kSamples - 1] < frame.height;
    for (int plane = 0; cell.in_frame && plane < (frame.has_colour() ? 3 : 1); ++plane) {
      int sum = 0;
      for (int y = top; y < top + kSamples; ++y) {
        for (int x = left; x < left + kSamples; ++x) sum += planes[plane].row(ys[y])[xs[x]];
      }
      cell.planes[plane] = static_cast<float>(sum) / (kSamples * kSamples);
    }
  }
}

Appearance Appearance::around(PictureView frame, const Rect& box) {
  Appearance ring(frame, with_margin(box, 1));  // The box lies well within the inner 4x4 cells.
  for (int y = 1; y < kSide - 1; ++y) {
    for (int x = 1; x < kSide - 1; ++x) ring.cells_[y * kSide + x].in_frame = false;
  }
  return ring;
}

double Appearance::distance(const Appearance& other) const {
  constexpr float kNoise = 2;          // Gray levels of contrast that even a plain object has.
  constexpr float kColourWeight = 2;   // Colour planes have less contrast, and change less.
  constexpr float kOtherLight = 0.3F;  // For what differs only in brightness and contrast.
  const auto mean_of = [&](const auto& value) {
    float sum = 0;
    float count = 0;
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      if (!cells_[i].in_frame || !other.cells_[i].in_frame) continue;
      sum += value(cells_[i].planes, other.cells_[i].planes);
      ++count;
    }
    return sum / std::max(count, 1.0F);
  };
  if (mean_of([](auto&, auto&) { return 1.0F; }) == 0) return 1;
  const float own_mean = mean_of([](auto& a, auto&) { return a[0]; });
  const float other_mean = mean_of([](auto&, auto& b) { return b[0]; });
  const float own_contrast =
      kNoise + mean_of([&](auto& a, auto&) { return std::abs(a[0] - own_mean); });
  const float other_contrast =
      kNoise + mean_of([&](auto&, auto& b) { return std::abs(b[0] - other_mean); });
  const float contrast = own_contrast + other_contrast;
  const float in_colour =
      mean_of([](auto& a, auto& b) { return std::abs(a[1] - b[1]) + std::abs(a[2] - b[2]); });
  const float in_gray = mean_of([](auto& a, auto& b) { return std::abs(a[0] - b[0]); });
  const float in_pattern = mean_of([&](auto& a, auto& b) {
    return std::abs((a[0] - own_mean) / own_contrast - (b[0] - other_mean) / other_contrast) / 2;
  });
  return std::min(in_gray / contrast, kOtherLight + in_pattern) +
         kColourWeight * in_colour / contrast;
}

double Appearance::distance_of_best_half(const Appearance& other) const {
  double least = HUGE_VAL;
  for (int side = 0; side < 4; ++side) {
    Appearance half = other;
    for (int index = 0; index < kSide * kSide; ++index) {
      const int place = side < 2 ? index % kSide : index / kSide;
      half.cells_[index].in_frame &= place / (kSide / 2) == side % 2;
    }
    least = std::min(least, distance(half));
  }
  return least;
}

void Appearance::blend(const Appearance& other, float share) {
  for (std::size_t i = 0; i < cells_.size(); ++i) {
    Cell& cell = cells_[i];
    if (!other.cells_[i].in_frame) continue;
    for (int plane = 0; plane < 3; ++plane) {
      cell.planes[plane] +=
          (cell.in_frame ? share : 1) * (other.cells_[i].planes[plane] - cell.planes[plane]);
    }
    cell.in_frame = true;
  }
}

}  // namespace haarvest
