#pragma once

// Our pictures as OpenCV's, for the tests and benchmarks that have it as a peer.

#include <opencv2/core.hpp>

#include "media/raster.h"

namespace haarvest {

/// Shares the pixels, which must not be written to.
inline cv::Mat mat_of(GrayView picture) {
  return {picture.height, picture.width, CV_8U, const_cast<std::uint8_t*>(picture.pixels),
          static_cast<std::size_t>(picture.stride)};
}

/// A copy in BGR order.
inline cv::Mat bgr_of(const Raster& rgb) {
  Raster bgr = with_three_bands(rgb).with_bands({2, 1, 0});
  return cv::Mat(bgr.size.height, bgr.size.width, CV_8UC3, bgr.samples.data()).clone();
}

}  // namespace haarvest
