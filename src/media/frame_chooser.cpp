#include "media/frame_chooser.h"

#include <algorithm>
#include <utility>

#include "image/resize.h"

namespace haarvest {
namespace {

/// Along the longer side. An object as large as a cell is noticed.
constexpr int kMostCells = 128;
/// In pixels. Smaller cells would keep too much of the noise.
constexpr int kLeastCellSide = 4;
/// The levels by which noise, compression and flicker may change a cell's mean.
constexpr int kCellTolerance = 10;

/// The mean square of the Laplacian, on a sample of the rows.
double sharpness_of(GrayView frame) {
  constexpr int kRowStep = 5;  // Out of step with a codec's blocks.
  std::int64_t sum = 0;
  for (int y = 1; y + 1 < frame.height; y += kRowStep) {
    const std::uint8_t* row = frame.row(y);
    for (int x = 1; x + 1 < frame.width; ++x) {
      const int laplacian =
          4 * row[x] - row[x - 1] - row[x + 1] - row[x - frame.stride] - row[x + frame.stride];
      sum += laplacian * laplacian;
    }
  }
  return static_cast<double>(sum) * kRowStep / static_cast<double>(frame.size().area());
}

/// The least and the greatest of the 3x3 cells.
std::pair<int, int> range_round(GrayView cells, int x, int y) {
  std::uint8_t low = 255;
  std::uint8_t high = 0;
  for (const int row : {std::max(y - 1, 0), y, std::min(y + 1, cells.height - 1)}) {
    for (const int column : {std::max(x - 1, 0), x, std::min(x + 1, cells.width - 1)}) {
      low = std::min(low, cells.row(row)[column]);
      high = std::max(high, cells.row(row)[column]);
    }
  }
  return {low, high};
}

}  // namespace

FrameChooser::Signature FrameChooser::Signature::of(PictureView frame) {
  const int side = std::max(std::max(frame.width, frame.height) / kMostCells, kLeastCellSide);
  const Size grid{std::max(frame.width / side, 1), std::max(frame.height / side, 1)};
  Signature signature;
  for (const GrayView& plane : {static_cast<const GrayView&>(frame), frame.cb, frame.cr}) {
    if (plane.size().empty()) continue;
    const GrayImage means = resize_smooth(plane, grid);
    for (int y = 0; y < grid.height; ++y) {
      for (int x = 0; x < grid.width; ++x) {
        const auto [low, high] = range_round(means, x, y);
        // Where there is contrast, a slight shift also changes how high its peaks come out.
        const int margin = (high - low + 1) / 3 + kCellTolerance;
        signature.means.push_back(means.row(y)[x]);
        signature.lows.push_back(std::max(low - margin, 0));
        signature.highs.push_back(std::min(high + margin, 255));
      }
    }
  }
  return signature;
}

bool FrameChooser::Signature::resembles(const Signature& other) const {
  // A block has no branch, so that it runs in vectors.
  constexpr std::size_t kBlock = 256;
  for (std::size_t first = 0; first < means.size(); first += kBlock) {
    const std::size_t end = std::min(first + kBlock, means.size());
    std::uint8_t outside = 0;
    for (std::size_t i = first; i < end; ++i) {
      outside |= means[i] ^ std::min(std::max(means[i], other.lows[i]), other.highs[i]);
      outside |= other.means[i] ^ std::min(std::max(other.means[i], lows[i]), highs[i]);
    }
    if (outside != 0) return false;
  }
  return true;
}

void FrameChooser::add(std::size_t number, PictureView frame) {
  Signature signature = Signature::of(frame);
  if (open_ && !signature.resembles(opening_)) close_segment();
  if (!open_) opening_ = signature;
  const double sharpness = sharpness_of(frame);
  if (!open_ || sharpness > open_->sharpness)
    open_ = Segment{number, sharpness, std::move(signature), time_};
}

void FrameChooser::close_segment() {
  Segment closed = *std::exchange(open_, std::nullopt);
  const auto is_alike = [&](const Segment& kept) {
    return kept.signature.resembles(closed.signature);
  };
  if (std::ranges::any_of(segments_, is_alike)) return;
  ++time_;
  segments_.push_back(std::move(closed));
  if (segments_.size() > capacity_) merge_pair();
}

void FrameChooser::merge_pair() {
  // The pair that is shortest and whose frames lie closest; of equals, that with a blurred frame.
  const auto cost = [](auto pair) {
    const auto [blurred, sharp] = std::minmax(pair[0].sharpness, pair[1].sharpness);
    return std::pair(pair[0].length + pair[1].length + pair[1].time - pair[0].time,
                     (blurred + 1) / (sharp + 1));
  };
  auto cheapest = segments_.begin();
  for (auto pair = cheapest; pair + 1 != segments_.end(); ++pair) {
    if (cost(pair) < cost(cheapest)) cheapest = pair;
  }
  cheapest[0].length = cheapest[1].length = cheapest[0].length + cheapest[1].length;
  segments_.erase(cheapest[0].sharpness < cheapest[1].sharpness ? cheapest : cheapest + 1);
}

std::vector<std::size_t> FrameChooser::finish(std::size_t count) && {
  if (open_) close_segment();
  while (segments_.size() > count) merge_pair();
  std::vector<std::size_t> numbers(segments_.size());
  std::ranges::transform(segments_, numbers.begin(), &Segment::number);
  return numbers;
}

}  // namespace haarvest
