#pragma once

#include <array>
#include <map>
#include <optional>
#include <span>

#include "track/appearance.h"
#include "track/dissolve.h"
#include "track/follower.h"
#include "track/kalman.h"
#include "track/path.h"

namespace haarvest {

/// Boxes that overlap this much are in one place.
inline constexpr double kSamePlace = 0.4;

/// A detection in the frame in hand.
struct Observation {
  Detection detection;
  Pose pose;
  Appearance appearance;
  Appearance surroundings;
  int class_index = 0;  ///< Among all the models' classes.
  double rank = 0;      ///< Its score over its model's own threshold.
  double margin = 0;  ///< Its score, on a scale from 0 at the threshold in force to 1 at certainty.

  bool is_sure() const { return margin >= 0; }
};

/// What is known of one object. In each frame it is told to `follow`, and then to `take` a
/// detection or to `go_on` without one.
class Track {
 public:
  /// Where another object was in the last frame, and its shift to this one.
  struct Neighbour {
    const Track* track;
    Pose pose;
    Rect reach;
    Vector shift;
  };

  Track(const Observation& first, const FrameContext& now);

  Neighbour as_neighbour(const FrameContext& now) const;
  /// Predicts its motion, and follows its points.
  void follow(const FrameContext& now, std::span<const Neighbour> neighbours);
  /// `is_jump`: its motion did not lead there, and is to be learnt afresh.
  void take(const Observation& seen, const FrameContext& now, bool is_jump);
  /// Its points lead it for up to `patience` seconds after a detection. Then it is hidden.
  void go_on(const FrameContext& now, double patience);
  void hide() {
    followed_.reset();
    in_sight_ = false;
  }
  /// Ends its path.
  void end(bool is_lost, const FrameContext& now);

  // Costs are negative log likelihoods, near 0 for a perfect match.
  /// Of the detection's place, by whichever prediction suits it best.
  double cost_of_place(const Observation& seen) const;
  /// Of its size, class and looks. Unset if it cannot be this object.
  std::optional<double> cost_of_kind(const Observation& seen) const;

  bool is_in_sight() const { return in_sight_; }
  /// Whether its points were followed into this frame.
  bool is_followed() const { return followed_.has_value(); }
  bool needs_detection() const { return !followed_ || follower_.runs_short(); }
  bool knows_motion() const { return moves_seen_ > 1; }
  /// Whether the place of its last sight still looks like it.
  bool lies_as_before(const FrameContext& now) const;
  bool has_left(Size frame) const;
  /// Whether it was at rest when it was last detected.
  bool stands() const;
  /// Whether it may be awaited for long: something may be covering the place where it stands, or it
  /// cannot have crept far. `patience`: the seconds for which that place may look empty.
  bool is_likely_near(double patience) const;
  /// It is hidden, and only what has its looks, size and surroundings is then taken for it.
  void note_cut();
  bool has_dissolved(const FrameContext& now);

  /// While it is hidden, where it would be.
  Pose pose() const;
  Vector velocity() const { return agile_.velocity; }
  /// In sizes, from the first detection to the last.
  double way() const { return std::abs(last_.pose.centre - first_place_) / last_.pose.size(); }
  /// Where it was last detected or followed.
  const Pose& last_sight() const { return sight_; }
  double last_seen() const { return last_seen_; }
  /// The seconds of motion since then.
  double unseen() const { return unseen_; }
  double first_detected() const { return first_detected_; }
  double last_detected() const { return last_detected_; }
  int sure_detections() const { return sure_detections_; }
  /// That it is no flicker, which is enough from 1. High scores, time and motion all add to it.
  double evidence() const { return evidence_; }
  /// Whether it has never scored much over the threshold.
  bool is_faint() const { return is_faint_; }
  int certain_detections() const { return certain_detections_; }
  /// Whether it has mostly looked like another thing from one detection to the next.
  bool keeps_changing() const { return changes_ >= 2 && 2 * changes_ >= detections_; }
  int frames_since_sure() const { return frames_since_sure_; }
  int detections_in_a_row() const { return in_a_row_; }
  int class_index() const { return own_.class_index; }
  /// As TrackedObject has it.
  Detection detection() const;
  Path& path() { return path_; }

  int id = 0;                 ///< 0 until it is confirmed.
  bool is_ambiguous = false;  ///< It may have been mistaken for a neighbour.
  bool is_gone = false;
  Vector drift;  ///< The velocity that it is taken to have had, if its own was never known.

 private:
  void note_detection(const Observation& seen, const FrameContext& now);
  void restart_at(const Observation& seen, const FrameContext& now);
  /// Whether its points were followed to there.
  bool leads_to(const Observation& seen) const;
  bool is_better_followed(const Observation& seen) const;
  void note_sight(const Pose& pose, const FrameContext& now);
  void add_waypoint(const FrameContext& now);
  void observe_flow();
  /// Beyond its usual change.
  double change_to(const Appearance& other) const;
  /// The same for the place of its last sight.
  double change_in_place(const FrameContext& now) const;
  bool stood_still() const;
  bool is_in_same_scene(const Observation& seen) const;
  bool looks_vacant(const FrameContext& now) const;
  bool moves() const;
  double detection_variance(double size) const;

  Observation last_;
  Observation own_;       ///< The last by the model that is surest of it, with the leading class.
  double best_rank_ = 0;  ///< That model's.
  std::map<int, double> votes_;             ///< Summed ranks, by that model's classes.
  std::array<Appearance, 2> surroundings_;  ///< As it came to rest, and at its last detection.
  Appearance appearance_;                   ///< A running mean.

  /// It takes the flow too, and expects the turns and halts of people and animals.
  KalmanFilter agile_;
  /// It takes detections alone, so nothing that passes in front can lead it astray, and expects the
  /// even motion of a belt or a road.
  KalmanFilter steady_;
  Follower follower_;
  DissolveWatch dissolve_;
  Path path_;

  Pose sight_;
  std::optional<Pose> followed_;
  bool in_sight_ = true;
  bool is_faint_ = true;
  bool is_after_cut_ = false;
  Vector first_place_;
  Vector rest_;  ///< It has been detected near here since `rest_start_`.
  double rest_start_ = 0;
  double now_ = 0;
  double evidence_ = 0;
  double vacant_seconds_ = 0;
  double jitter_ = 0;  ///< A running mean of the squared errors of its predictions, in sizes.
  double restarted_ = 0;
  double usual_change_ = 0.3;  ///< A running mean of its appearance's distances.
  double usual_rank_ = 0;      ///< A running mean.
  double first_detected_ = 0;
  double last_detected_ = 0;
  double last_seen_ = 0;
  double unseen_ = 0;
  int detections_ = 0;
  int sure_detections_ = 0;
  int certain_detections_ = 0;
  int changes_ = 0;  ///< Of its appearance.
  int in_a_row_ = 0;
  int frames_since_sure_ = 0;
  int moves_seen_ = 0;  ///< A detected one counts twice.
};

}  // namespace haarvest
