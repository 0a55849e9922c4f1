#pragma once

#include <cmath>
#include <optional>
#include <span>
#include <vector>

#include "haarvest/legend.h"
#include "track/change_watch.h"
#include "track/track.h"

namespace haarvest {

/// The longest time between whole searches, when nothing stirs.
inline constexpr double kRestingSeconds = 0.4;
/// Times that were summed from frame to frame are this exact.
inline constexpr double kTimeRounding = 1e-6;

/// Chooses where in each frame of a video the detector runs, and runs it there.
class Searcher {
 public:
  /// Throws OptionError if the options do not suit a model.
  Searcher(Detector detector, const TrackOptions& options);

  /// Only `part` of it counts. Its pixels must last until `search` has returned.
  void add_frame(PictureView whole, const Rect& part);
  bool is_repeated() const { return changes_.is_repeated(); }
  /// The whole frame if that is due, and otherwise what has changed and round each object that
  /// needs it.
  std::vector<Observation> search(std::span<const Track> tracks, const FrameContext& now);
  /// An object is fast, so all frames are searched for a while.
  void alert(const FrameContext& now);
  /// When the whole frame, or all that had changed, was last searched.
  double looked_out_at() const { return looked_out_at_; }

 private:
  double threshold_of(const Cascade& model) const;
  double margin_of(double score, const Cascade& model) const;
  bool is_due(const FrameContext& now) const;
  /// In a region of the frame. A model takes its sizes from the whole picture.
  std::vector<Observation> observe(DetectOptions options, const Rect& region,
                                   const FrameContext& now) const;
  /// At about an object's size and angle.
  DetectOptions options_near(const TurnedBox& turned) const;

  const Detector detector_;
  const Legend legend_;
  std::optional<int> interval_;
  std::optional<double> min_score_;  ///< As it was given.
  DetectOptions scan_;               ///< For weak detections too.
  ChangeWatch changes_;
  PictureView whole_;
  Rect part_;
  double searched_at_ = 0;  ///< The whole frame.
  double looked_out_at_ = 0;
  int frames_unsearched_ = 0;
  double alert_until_ = -HUGE_VAL;
};

}  // namespace haarvest
