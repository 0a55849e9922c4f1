#pragma once

#include "image/turned_box.h"
#include "track/optical_flow.h"

namespace haarvest {

/// Where an object is. Its own coordinates have their origin at its centre, and its size as unit.
struct Pose {
  Vector centre;
  Vector axis;  ///< Its own (1, 0), in the frame.
  double aspect = 1;

  static Pose of(const TurnedBox& turned);
  double size() const { return std::sqrt(std::norm(axis)); }
  TurnedBox box() const;
  Vector in_frame(Vector own) const { return centre + axis * own; }
  Vector in_own(Vector place) const { return (place - centre) / axis; }
  /// Whether a place is in the box, widened on each side by `margin` times the size.
  bool covers(Vector place, double margin) const;
};

}  // namespace haarvest
