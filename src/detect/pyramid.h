#pragma once

#include <memory>
#include <vector>

#include "haarvest/detect.h"
#include "haarvest/image.h"

namespace haarvest {

/// The picture at one scale, and the window positions in it.
struct Level {
  GrayView source;  ///< What it is resized from.
  Size size;
  Rect positions;  ///< Corners of windows. They are negative where windows overhang.
  int step = 1;
  double scale_x = 1;  ///< Picture pixels per level pixel.
  double scale_y = 1;
  Size box;  ///< A window's size in the picture.

  /// The pixels of the window with its corner at (x, y).
  GrayImage cut(int x, int y, Size window) const;
};

/// The scale of our own scan's smallest box. Throws OptionError if no box is within the size
/// limits.
double first_scale(Size window, const DetectOptions& options);

/// A picture and its halvings, each made when it is first asked for. It borrows the picture.
class Octaves {
 public:
  /// The memory of the last picture's halvings is used again.
  void reset(GrayView picture);
  GrayView halved(std::size_t times);

 private:
  GrayView picture_;
  std::vector<GrayImage> halvings_;
  std::size_t made_ = 0;
};

/// A plan of levels, smallest box first. Their pixels are made tile by tile during the scan.
/// It borrows the picture.
class Pyramid {
 public:
  /// Our own levels: resized from halvings of the picture, so that fine detail does not alias.
  Pyramid(GrayView picture, Size window, const DetectOptions& options);
  /// The same from halvings that other pyramids share.
  Pyramid(Octaves& octaves, Size window, const DetectOptions& options);
  /// OpenCV's levels, with its quirks: see docs/opencv.md.
  Pyramid(GrayView picture, Size window, const OpenCvOptions& options);

  const std::vector<Level>& levels() const { return levels_; }
  bool like_opencv() const { return like_opencv_; }

  /// The box in the picture of a window on a level. It may overhang.
  Rect box_of(int level, int x, int y) const;

 private:
  void plan(Octaves& octaves, Size window, const DetectOptions& options);

  bool like_opencv_ = false;
  std::unique_ptr<Octaves> own_octaves_;
  std::vector<Level> levels_;
};

}  // namespace haarvest
