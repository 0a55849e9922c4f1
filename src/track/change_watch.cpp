#include "track/change_watch.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "image/resize.h"

namespace haarvest {
namespace {

constexpr int kMostCells = 128;  ///< Along the longer side.
constexpr int kLeastChangedCells = 3;
/// In gray levels, over a cell's share of the contrast round it, which a slight shift may bring.
constexpr int kLeastChange = 6;

/// By 1, 2, 1 on both axes, so that a shift by part of a cell changes no cell by more than the
/// contrast round it. The rim is dropped.
void smooth(GrayView source, GrayImage& smoothed) {
  smoothed.reset({std::max(source.width - 2, 0), std::max(source.height - 2, 0)});
  const int width = smoothed.width();
  std::array<std::uint16_t, kMostCells> sums{};
  for (int y = 0; y < smoothed.height(); ++y) {
    const std::uint8_t* top = source.row(y);
    for (int x = 0; x < source.width; ++x)
      sums[x] = top[x] + 2 * top[x + source.stride] + top[x + 2 * source.stride];
    std::uint8_t* out = smoothed.row(y);
    for (int x = 0; x < width; ++x) out[x] = (sums[x] + 2 * sums[x + 1] + sums[x + 2] + 8) / 16;
  }
}

}  // namespace

void ChangeWatch::add(GrayView frame) {
  std::swap(previous_, newest_);
  std::size_t count = 0;
  for (; std::max(frame.width, frame.height) > kMostCells; frame = halvings_[count++]) {
    if (count == halvings_.size()) halvings_.emplace_back();
    halve(frame, halvings_[count]);
  }
  smooth(frame, newest_);
}

bool ChangeWatch::is_repeated() const {
  if (newest_.size() != previous_.size()) return false;
  const std::uint8_t* cells = newest_.view().pixels;
  return std::inner_product(cells, cells + newest_.size().area(), previous_.view().pixels, 0,
                            std::plus(), [](int a, int b) {
                              return std::abs(a - b) > kLeastChange ? 1 : 0;
                            }) < kLeastChangedCells;
}

bool ChangeWatch::has_changed() {
  if (newest_.size() != searched_.size() || newest_.empty()) return true;
  // One step a frame follows a view that moves slowly. A faster one counts as change.
  const Shift before = shift_;
  double least = mean_difference(before);
  for (int y = before.y - 1; y <= before.y + 1; ++y) {
    for (int x = before.x - 1; x <= before.x + 1; ++x) {
      const double difference = mean_difference({x, y});
      if (difference >= least) continue;
      least = difference;
      shift_ = {x, y};
    }
  }
  return 10 * std::abs(shift_.x) > newest_.width() || 10 * std::abs(shift_.y) > newest_.height() ||
         count_changed_cells() >= kLeastChangedCells;
}

void ChangeWatch::note_search() {
  searched_ = newest_;
  shift_ = {};
  const auto [width, height] = searched_.size();
  tolerance_.reset(searched_.size());
  for (int y = 0; y < height; ++y) {
    const std::uint8_t* above = searched_.row(std::max(y - 1, 0));
    const std::uint8_t* row = searched_.row(y);
    const std::uint8_t* below = searched_.row(std::min(y + 1, height - 1));
    std::uint8_t* tolerance = tolerance_.row(y);
    std::fill_n(tolerance, width, 255);
    for (int x = 1; x < width - 1; ++x) {
      int contrast = 0;
      for (const std::uint8_t* near : {above, row, below}) {
        for (int i = -1; i <= 1; ++i) contrast = std::max(contrast, std::abs(near[x + i] - row[x]));
      }
      tolerance[x] = static_cast<std::uint8_t>(std::min(kLeastChange + contrast, 255));
    }
  }
}

Rect ChangeWatch::shared_part(Shift shift) const {
  return intersect(newest_.view().bounds(), {shift.x, shift.y, newest_.width(), newest_.height()});
}

double ChangeWatch::mean_difference(Shift shift) const {
  const Rect part = shared_part(shift);
  if (part.empty()) return HUGE_VAL;
  int sum = 0;
  for (int y = part.y; y < part.bottom(); ++y) {
    const std::uint8_t* now = newest_.view().row(y) + part.x;
    const std::uint8_t* then = searched_.view().row(y - shift.y) + part.x - shift.x;
    for (int x = 0; x < part.width; ++x) sum += std::abs(now[x] - then[x]);
  }
  return sum / static_cast<double>(part.area());
}

int ChangeWatch::count_changed_cells() const {
  const Rect part = shared_part(shift_);
  int count = 0;
  for (int y = part.y; y < part.bottom(); ++y) {
    const std::uint8_t* now = newest_.view().row(y) + part.x;
    const std::uint8_t* then = searched_.view().row(y - shift_.y) + part.x - shift_.x;
    const std::uint8_t* tolerance = tolerance_.view().row(y - shift_.y) + part.x - shift_.x;
    for (int x = 0; x < part.width; ++x) count += std::abs(now[x] - then[x]) > tolerance[x] ? 1 : 0;
  }
  return count;
}

}  // namespace haarvest
