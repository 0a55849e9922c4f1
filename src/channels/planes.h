#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "channels/cell_pixels.h"

namespace haarvest::channels {

/// After the three of `Plane`: the gradient's magnitude, and its share in each of six directions,
/// which go clockwise in steps of 30 degrees from "across".
inline constexpr int kMagnitude = 3;
inline constexpr int kFirstOrientation = 4;
inline constexpr int kOrientations = 6;
inline constexpr int kChannels = kFirstOrientation + kOrientations;

/// Gradients are divided by their magnitude plus this, in which 64 is a gray level for each pixel.
inline constexpr int kGradientFloor = 64 * 16;
inline constexpr int kGradientGain = 255 << 16;

/// A signed byte for each channel of each cell. Rows have no gaps between them, and a plane of
/// zeros follows the channels.
class ChannelPlanes {
 public:
  void reset(Size cells);
  Size cells() const { return cells_; }
  std::ptrdiff_t plane_stride() const { return cells_.area() + kVectorSlack; }
  std::int8_t* plane(int channel) { return bytes_.data() + channel * plane_stride(); }
  const std::int8_t* plane(int channel) const { return bytes_.data() + channel * plane_stride(); }

  /// Where each value of a window lies, counted from the window's first cell in the first plane.
  /// Value 0 is zero, and the others go by channel, row and column.
  void value_offsets(Size window, std::vector<std::int32_t>& offsets) const;
  /// The values of the window whose first cell is at `position`: row * width + column.
  void copy_window(int position, Size window, std::span<std::int8_t> values) const;

 private:
  Size cells_;
  std::vector<std::int8_t> bytes_;
};

inline int value_count(Size window) { return 1 + kChannels * static_cast<int>(window.area()); }

/// In vector code.
void compute_channels(const CellPixels& pixels, ChannelPlanes& planes);
/// The definition, in plain code.
void compute_channels_plainly(const CellPixels& pixels, ChannelPlanes& planes);

}  // namespace haarvest::channels
