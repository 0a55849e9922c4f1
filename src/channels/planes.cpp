#include "channels/planes.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>

namespace haarvest::channels {
namespace {

using Histogram = std::array<int, kOrientations>;

std::int8_t centred(int byte) { return static_cast<std::int8_t>(byte - 128); }

/// The borders lie at about 15, 45 and 75 degrees.
int orientation_of(int across, int down) {
  const int x = std::abs(across);
  const int y = std::abs(down);
  if (y <= x / 4) return 0;
  if (x <= y / 4) return 3;
  const int slant = y > x ? 2 : 1;
  return (across > 0) == (down > 0) ? slant : kOrientations - slant;
}

/// Of the 2x2 luma pixels from (left, top). Each column's sum is held within a byte.
Histogram histogram_at(const CellPixels& pixels, int left, int top) {
  Histogram cell{};
  for (int x = left; x < left + 2; ++x) {
    Histogram column{};
    for (int y = top; y < top + 2; ++y) {
      const int across = pixels.row(kLuma, y)[x + 1] - pixels.row(kLuma, y)[x - 1];
      const int down = pixels.row(kLuma, y + 1)[x] - pixels.row(kLuma, y - 1)[x];
      const int longer = std::max(std::abs(across), std::abs(down));
      const int shorter = std::min(std::abs(across), std::abs(down));
      column[orientation_of(across, down)] += longer + shorter / 2;
    }
    for (int i = 0; i < kOrientations; ++i) cell[i] += std::min(column[i], 255);
  }
  return cell;
}

Histogram smoothed_histogram_at(const CellPixels& pixels, int left, int top) {
  Histogram smoothed{};
  for (int y = -1; y <= 1; ++y) {
    for (int x = -1; x <= 1; ++x) {
      const Histogram cell = histogram_at(pixels, left + 2 * x, top + 2 * y);
      const int weight = (2 - std::abs(x)) * (2 - std::abs(y));
      for (int i = 0; i < kOrientations; ++i) smoothed[i] += weight * cell[i];
    }
  }
  return smoothed;
}

}  // namespace

void ChannelPlanes::reset(Size cells) {
  cells_ = cells;
  const auto bytes = static_cast<std::size_t>((kChannels + 1) * plane_stride());
  if (bytes_.size() < bytes) bytes_.resize(bytes);
  std::fill_n(plane(kChannels), plane_stride(), 0);
}

void ChannelPlanes::value_offsets(Size window, std::vector<std::int32_t>& offsets) const {
  offsets.resize(value_count(window));
  offsets[0] = static_cast<std::int32_t>(kChannels * plane_stride());
  auto out = offsets.begin() + 1;
  for (int channel = 0; channel < kChannels; ++channel) {
    for (int y = 0; y < window.height; ++y, out += window.width) {
      std::iota(out, out + window.width,
                static_cast<std::int32_t>(channel * plane_stride() + y * cells_.width));
    }
  }
}

void ChannelPlanes::copy_window(int position, Size window, std::span<std::int8_t> values) const {
  values[0] = 0;
  auto out = values.begin() + 1;
  for (int channel = 0; channel < kChannels; ++channel) {
    for (int y = 0; y < window.height; ++y) {
      out = std::copy_n(plane(channel) + position + y * cells_.width, window.width, out);
    }
  }
}

void compute_channels_plainly(const CellPixels& pixels, ChannelPlanes& planes) {
  planes.reset(pixels.cells());
  for (int y = 0, at = 0; y < pixels.cells().height; ++y) {
    for (int x = 0; x < pixels.cells().width; ++x, ++at) {
      const int left = 2 * x + CellPixels::kLumaMargin;
      const int top = 2 * y + CellPixels::kLumaMargin;
      const std::uint8_t* upper = pixels.row(kLuma, top) + left;
      const std::uint8_t* lower = pixels.row(kLuma, top + 1) + left;
      planes.plane(kLuma)[at] = centred((upper[0] + upper[1] + lower[0] + lower[1] + 2) / 4);
      for (const Plane plane : {kBlue, kRed})
        planes.plane(plane)[at] = centred(pixels.row(plane, y)[x]);

      const Histogram histogram = smoothed_histogram_at(pixels, left, top);
      const int magnitude = std::accumulate(histogram.begin(), histogram.end(), 0);
      const int factor = kGradientGain / (magnitude + kGradientFloor);
      planes.plane(kMagnitude)[at] = centred(magnitude * factor >> 16);
      for (int i = 0; i < kOrientations; ++i) {
        planes.plane(kFirstOrientation + i)[at] = centred(histogram[i] * factor >> 16);
      }
    }
  }
}

}  // namespace haarvest::channels
