#pragma once

// Following objects through a video. It needs only haarvest::detect.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "haarvest/detect.h"

namespace haarvest {

struct TrackOptions {
  DetectOptions detect;
  /// Frames from one search of the whole frame to the next. Unset: as often as the motion needs.
  std::optional<int> interval;
  /// The longest that an object is followed without being detected again. One that was seldom
  /// detected gets less, and one that is hidden while it stands or creeps is awaited for longer.
  double patience_seconds = 3.6;
  std::optional<int> patience;  ///< The same in frames, which then counts instead.
  /// A new object is reported once it has been detected in so many frames in a row, since false
  /// detections flicker. Unset: two will do for a high score, and a low one needs half a second.
  /// What is found in the first frame is reported at once.
  std::optional<int> confirmations;
  double frames_per_second = 25;  ///< For frames that come without a time.
  int least_patience = 0;         ///< The frames for which even a seldom detected object is kept.
};

/// Where a frame stands in its video. What is unset follows from the frame before.
struct FrameTime {
  std::optional<std::size_t> number;
  std::optional<double> seconds;
};

struct TrackedObject {
  int id = 0;  ///< From 1, and never used again for another object.
  /// Where it is now; the box may overhang the frame. Its model is the one that has been surest of
  /// it, and its class the one that this model has mostly given. The score is that model's last.
  Detection detection;
  bool detected = false;  ///< In this frame. Otherwise its points were followed here.
  bool operator==(const TrackedObject&) const = default;
};

enum class PathEnd : std::uint8_t {
  kNone,
  kLost,       ///< The object has left, or can no longer be found.
  kVideoEnds,  ///< It is still there.
};

/// A point that an object's centre has passed. It went from one to the next in a straight line.
struct Waypoint {
  int id = 0;
  Detection detection;  ///< For its class and size.
  double x = 0;
  double y = 0;
  double frame = 0;  ///< It may lie between two.
  double seconds = 0;
  PathEnd end = PathEnd::kNone;
};

/// Matches detections to objects by their predicted motion and their looks, and follows corner
/// points in between (Kanade-Lucas-Tomasi). One tracker serves one video, on one thread at a time.
class Tracker {
 public:
  /// Throws OptionError for a bad option.
  explicit Tracker(Detector detector, TrackOptions options = {});
  Tracker(Tracker&&) noexcept;
  Tracker& operator=(Tracker&&) noexcept;
  ~Tracker();

  /// Takes the next frame, which it does not keep, and gives the objects in sight, by id. A hidden
  /// object is left out until it shows again. A frame of another size starts afresh.
  std::vector<TrackedObject> update(PictureView frame, const FrameTime& time = {});
  /// Ends all tracks, after the last frame.
  void finish();

  /// Those that the last `update` or `finish` made certain, in order for each object. A path starts
  /// at its object's first sighting, however late that is confirmed, and is drawn out through the
  /// frame's edge where the object came in or left.
  std::span<const Waypoint> waypoints() const;
  /// Empty, or why the tracks that have ended may be wrong, as when objects move too far between
  /// frames to be told apart.
  std::string doubt() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace haarvest
