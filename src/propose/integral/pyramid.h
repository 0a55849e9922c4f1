#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

#include "haarvest/detect.h"
#include "image/octaves.h"

namespace haarvest {

struct FirstStage;

/// To nearest, ties to even.
inline int rounded(double value) { return static_cast<int>(std::lrint(std::min(value, 1e9))); }

inline bool within(Size size, Size limit) {
  return size.width <= limit.width && size.height <= limit.height;
}

/// The picture at one scale, and the window positions in it.
struct PyramidLevel {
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

/// The scale of the smallest box. Throws OptionError if no box is within the size
/// limits.
double first_scale(Size window, const DetectOptions& options);

/// Drops windows of one band for reasons other than their own totals.
class WindowFilter {
 public:
  virtual ~WindowFilter() = default;
  /// Called for each strip, tile by tile from the left, once the first stage has run.
  virtual void after_first_stage(const FirstStage& outcome) = 0;
};

/// A plan of levels, smallest box first. Their pixels are made tile by tile during the scan.
/// It borrows the picture.
class Pyramid {
 public:
  /// Levels that are resized from halvings of the picture, so that fine detail does not alias.
  Pyramid(GrayView picture, Size window, const DetectOptions& options);
  /// The same from halvings that other pyramids share.
  Pyramid(const Octaves& octaves, Size window, const DetectOptions& options);
  explicit Pyramid(std::vector<PyramidLevel> levels) : levels_(std::move(levels)) {}
  Pyramid(Pyramid&&) = default;
  virtual ~Pyramid() = default;

  const std::vector<PyramidLevel>& levels() const { return levels_; }
  /// To within a row and a column of each level.
  double window_count() const;

  /// The box in the picture of a window on a level. It may overhang.
  virtual Rect box_of(int level, int x, int y) const;
  /// A new filter for one band; null if every window counts.
  virtual std::unique_ptr<WindowFilter> window_filter() const { return nullptr; }

 private:
  void plan(const Octaves& octaves, Size window, const DetectOptions& options);

  std::unique_ptr<Octaves> own_octaves_;
  std::vector<PyramidLevel> levels_;
};

}  // namespace haarvest
