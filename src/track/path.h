#pragma once

#include <algorithm>
#include <vector>

#include "haarvest/track.h"
#include "track/optical_flow.h"

namespace haarvest {

inline Vector place_of(const Waypoint& point) { return {point.x, point.y}; }

/// The longer side of its box.
inline double length_of(const Waypoint& point) {
  return std::max(point.detection.box.width, point.detection.box.height);
}

/// The frame in hand, and what is known of those before it.
struct FrameContext {
  PictureView frame;  ///< Its searched part, in which all is measured.
  double number = -1;
  double seconds = 0;
  double step = 0;  ///< Seconds from one frame to the next.
  /// The seconds of motion since the last frame. There are none in a frame that is repeated, or
  /// while a belt stands, so objects then keep their velocities and hidden ones their places.
  double moved = 0;
  double unsearched = 0;  ///< Seconds since new objects were last sought before it.
  double shot_start = 0;  ///< The time of the first frame, or of the last cut.
};

/// An object's waypoints, until they are certain. A detector sees only whole objects, so the path
/// is drawn out at its own speed where the object came in or left through the frame's edge.
class Path {
 public:
  void add(const Waypoint& point, const FrameContext& now);
  /// The object is gone, or the video has ended. It was last moving at this velocity.
  void end(Vector velocity, bool is_lost, const FrameContext& now);
  /// Hands over those that are certain. The start waits until the object has shown its direction.
  void release(const FrameContext& now, std::vector<Waypoint>& out);

 private:
  std::vector<Waypoint> held_;
  Waypoint last_;
  FrameContext start_;
  bool has_started_ = false;
  bool has_ended_ = false;
};

}  // namespace haarvest
