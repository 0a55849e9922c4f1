#pragma once

#include <array>
#include <map>
#include <span>
#include <vector>

#include "haarvest/detect.h"

namespace haarvest {

/// The upright box round a detection that may be turned.
Rect bounds_of(const Detection& found);
/// Whether one of the regions covers most of the box.
bool is_hidden(const Rect& box, std::span<const Rect> regions);

/// A camera may be held any way up, so deep pyramids also look at other turns of a picture.
class TurnSearch {
 public:
  static constexpr std::array kTurns{90.0, 180.0, -90.0};

  /// It finds nothing if the options name angles of their own.
  TurnSearch(const Detector& detector, DetectOptions options);

  /// How strongly they show that their turn is the right one, as summed log odds.
  double evidence_of(std::span<const Detection> detections) const;
  /// Those that the regions leave showing: all if the turn has more evidence than is `known`, and
  /// otherwise the certain ones.
  std::vector<Detection> detect(double turn, PictureView picture, double known,
                                std::span<const Rect> regions) const;

 private:
  std::map<int, Detector> pyramids_;  ///< By their place among the detector's models.
  DetectOptions options_;
};

}  // namespace haarvest
