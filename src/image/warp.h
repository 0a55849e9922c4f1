#pragma once

#include <array>
#include <numbers>

#include "haarvest/image.h"

namespace haarvest {

/// Pixel (i, j) covers [i, i + 1) by [j, j + 1), so its centre is (i + 0.5, j + 0.5).
struct Point {
  double x = 0;
  double y = 0;
};

constexpr double radians(double degrees) { return degrees * std::numbers::pi / 180; }

/// A projective map of the plane.
class Homography {
 public:
  Homography() = default;
  static Homography shift(double x, double y);
  static Homography scale(double x, double y);
  /// About the origin, clockwise, in radians.
  static Homography turn(double angle) { return view(0, 0, angle, 1); }
  /// How a plane through the origin looks from `distance` away, once turned by a rotation vector
  /// in radians. z turns it within the picture, clockwise.
  static Homography view(double x, double y, double z, double distance);

  /// This map, then `next`.
  Homography then(const Homography& next) const;
  Homography inverse() const;
  bool is_affine() const { return m_[6] == 0 && m_[7] == 0; }

  Point operator()(Point p) const {
    const double depth = 1 / (m_[6] * p.x + m_[7] * p.y + m_[8]);
    return {(m_[0] * p.x + m_[1] * p.y + m_[2]) * depth,
            (m_[3] * p.x + m_[4] * p.y + m_[5]) * depth};
  }

 private:
  explicit Homography(const std::array<double, 9>& m) : m_(m) {}
  std::array<double, 9> m_{1, 0, 0, 0, 1, 0, 0, 0, 1};
};

/// The bilinear value at a point. Outside the picture its edge is extended.
float sample(GrayView source, Point at);

/// A picture of `size` whose pixel p shows the source at to_source(p).
GrayImage warp(GrayView source, const Homography& to_source, Size size);

/// The same for an affine map, in fixed point, into a picture that may be used again.
void warp_affine(GrayView source, const Homography& to_source, Size size, GrayImage& result);

/// `map`, made about the middle of a picture of size `from`, which lands on the middle of `to`.
Homography about_middles(const Homography& map, Size from, Size to);

// The bits of an orientation, in the order in which they act.
inline constexpr unsigned kMirror = 1;
inline constexpr unsigned kFlip = 2;
inline constexpr unsigned kTranspose = 4;

/// One of the eight mirrorings and quarter turns.
GrayImage reorient(GrayView source, unsigned orientation);
void reorient(GrayView source, unsigned orientation, GrayImage& result);
/// Where `box`, in a picture of `size`, then lies.
Rect reorient(Rect box, Size size, unsigned orientation);

/// Copies `source` onto `target` with its corner at (x, y); it must fit.
void paste(GrayView source, int x, int y, GrayImage& target);

}  // namespace haarvest
