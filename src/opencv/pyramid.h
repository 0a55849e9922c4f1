#pragma once

#include "propose/integral/pyramid.h"

namespace haarvest {

/// The windows that detectMultiScale looks at, with its quirks: see docs/opencv.md.
class OpenCvPyramid final : public Pyramid {
 public:
  OpenCvPyramid(GrayView picture, Size window, const OpenCvOptions& options);

  Rect box_of(int level, int x, int y) const override;
  /// OpenCV jumps over the window after one that the first stage rejects.
  std::unique_ptr<WindowFilter> window_filter() const override;
};

}  // namespace haarvest
