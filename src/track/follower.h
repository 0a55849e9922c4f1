#pragma once

#include <complex>
#include <functional>
#include <opencv2/core/mat.hpp>
#include <vector>

#include "image/turned_box.h"

namespace haarvest {

/// A place or a shift in the frame, as x + iy: a product then turns and scales.
using Vector = std::complex<double>;

/// Where an object is. Its own coordinates have their origin at its centre, and its size as unit.
struct Pose {
  Vector centre;
  Vector axis;  ///< Its own (1, 0), in the frame.
  double aspect = 1;

  static Pose of(const TurnedBox& turned);
  double size() const { return std::abs(axis); }
  TurnedBox box() const;
  Vector in_frame(Vector own) const { return centre + axis * own; }
  Vector in_own(Vector place) const { return (place - centre) / axis; }
  /// Whether a place is in the box, widened on each side by `margin` times the size.
  bool covers(Vector place, double margin) const;
};

/// Follows the corner points of one object from frame to frame. It keeps only a small patch round
/// the object, so its cost does not grow with the frame.
class Follower {
 public:
  /// Whether a point that was at `place` and made this shift may belong to the object.
  using Gate = std::function<bool(Vector place, Vector shift)>;

  /// Takes new points from an object that is known to be here.
  void restart(GrayView frame, const Pose& pose);
  /// Moves the pose on to the next frame. False, with the pose unchanged, if too few points could
  /// be followed; it then has none until it is restarted.
  bool advance(GrayView frame, Vector expected_shift, const Gate& gate, Pose& pose);
  /// Whether half of the points that it was restarted with are gone.
  bool runs_short() const;

 private:
  struct Corner {
    Vector own;
    Vector place;
    /// Frames for which it must yet move with the others before it has a say. That keeps out the
    /// points of whatever passes in front.
    int probation = 0;
    bool original = false;
  };

  void keep_patch(GrayView frame, const Pose& pose);
  cv::Mat patch_of(GrayView frame) const;
  cv::Point2f in_patch(Vector place) const;
  Vector in_frame(cv::Point2f point) const;
  void add_corners(const Pose& pose, int probation);
  void move_corners(GrayView frame, Vector expected_shift, const Gate& gate);
  bool fit(Pose& pose) const;

  Rect region_;     ///< Of the patch, in the frame.
  int shrink_ = 1;  ///< Frame pixels per patch pixel.
  cv::Mat patch_;
  std::vector<Corner> corners_;
  std::size_t originals_ = 0;
};

}  // namespace haarvest
