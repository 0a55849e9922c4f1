#include "track/change_watch.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "image/resize.h"
#include "image/turned_box.h"

namespace haarvest {
namespace {

// Along the longer side.
constexpr int kEnoughCells = 128;
constexpr int kMostCells = 512;
/// In larger cells, a small object that moves fast would be lost in the background.
constexpr int kCellsInObject = 6;
constexpr int kUsualLeastObject = 24;
constexpr int kLeastChangedCells = 3;
constexpr double kNoisyShare = 0.0004;  ///< Of the cells of a repeated frame, after coding.
constexpr int kTile = 8;          ///< The side of the squares of cells that make up a changed part.
constexpr double kMargin = 0.25;  ///< Round a part, since not all of an object shows as change.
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

ChangeWatch::ChangeWatch(Size least_object)
    : most_cell_(std::max(std::min(least_object.width, least_object.height), kUsualLeastObject) /
                 kCellsInObject) {}

void ChangeWatch::add(GrayView frame) {
  std::swap(previous_, newest_);
  frame_ = frame.bounds();
  std::size_t count = 0;
  const auto most_cells = [&] { return 2 << count <= most_cell_ ? kEnoughCells : kMostCells; };
  for (; std::max(frame.width, frame.height) > most_cells(); frame = halvings_[count++]) {
    if (count == halvings_.size()) halvings_.emplace_back();
    halve(frame, halvings_[count]);
  }
  cell_ = 1 << count;
  smooth(frame, newest_);
}

bool ChangeWatch::is_repeated() const {
  if (newest_.size() != previous_.size()) return false;
  const std::uint8_t* cells = newest_.view().pixels;
  return std::inner_product(cells, cells + newest_.size().area(), previous_.view().pixels, 0,
                            std::plus(),
                            [](int a, int b) { return std::abs(a - b) > kLeastChange ? 1 : 0; }) <
         std::max<double>(kLeastChangedCells, kNoisyShare * newest_.size().area());
}

std::vector<Rect> ChangeWatch::changed_parts() {
  if (newest_.size() != searched_.size() || newest_.empty()) return {frame_};
  follow_view();
  const std::vector<Rect> tiles = changed_tiles();
  if (10 * std::abs(shift_.x) > newest_.width() || 10 * std::abs(shift_.y) > newest_.height() ||
      4 * std::ssize(tiles) * kTile * kTile > newest_.size().area()) {
    step_ = {};
    return {frame_};
  }
  std::vector<Rect> parts;
  for (const Rect& tile : tiles) {
    Rect part = with_margin(tile, 0.5);
    const auto absorbs = [&](const Rect& other) {
      if (intersect(part, other).empty()) return false;
      part = enclosing(part, other);
      return true;
    };
    while (std::erase_if(parts, absorbs) > 0) continue;
    parts.push_back(part);
  }
  for (Rect& part : parts) {
    // Smoothing has dropped a rim of one cell.
    const Rect pixels{(part.x + 1) * cell_, (part.y + 1) * cell_, part.width * cell_,
                      part.height * cell_};
    part = intersect(frame_, with_margin(pixels, kMargin));
  }
  return parts;
}

/// It keeps up with a view that moves smoothly. A jerk counts as change.
void ChangeWatch::follow_view() {
  const Shift before = shift_;
  const Shift expected{before.x + step_.x, before.y + step_.y};
  shift_ = expected;
  double least = mean_difference(expected);
  for (int y = expected.y - 1; y <= expected.y + 1; ++y) {
    for (int x = expected.x - 1; x <= expected.x + 1; ++x) {
      if (x == expected.x && y == expected.y) continue;
      const double difference = mean_difference({x, y});
      if (difference >= least) continue;
      least = difference;
      shift_ = {x, y};
    }
  }
  step_ = {shift_.x - before.x, shift_.y - before.y};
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

std::vector<Rect> ChangeWatch::changed_tiles() const {
  const Rect part = shared_part(shift_);
  std::vector<Rect> tiles;
  int changed_cells = 0;
  for (int top = part.y; top < part.bottom(); top += kTile) {
    std::array<std::uint8_t, kMostCells + kTile> counts{};
    for (int y = top; y < std::min(top + kTile, part.bottom()); ++y) {
      const std::uint8_t* now = newest_.view().row(y) + part.x;
      const std::uint8_t* then = searched_.view().row(y - shift_.y) + part.x - shift_.x;
      const std::uint8_t* tolerance = tolerance_.view().row(y - shift_.y) + part.x - shift_.x;
      for (int x = 0; x < part.width; ++x)
        counts[x] += std::abs(now[x] - then[x]) > tolerance[x] ? 1 : 0;
    }
    for (int x = 0; x < part.width; x += kTile) {
      const int count = std::accumulate(&counts[x], &counts[x] + kTile, 0);
      if (count > 0) tiles.push_back({part.x + x, top, kTile, kTile});
      changed_cells += count;
    }
  }
  if (changed_cells < kLeastChangedCells) tiles.clear();
  return tiles;
}

}  // namespace haarvest
