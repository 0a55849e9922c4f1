#pragma once

#include <string>

#include "track/track.h"

namespace haarvest {

/// What the tracks that have ended say of how far the tracker can be trusted.
class Tally {
 public:
  void add(const Track& track, bool is_fast);
  /// As Tracker::doubt. `skips_frames`: the interval between searches was set to more than one.
  std::string doubt(bool skips_frames) const;

 private:
  int objects_ = 0;
  int fast_ = 0;
  int ambiguous_ = 0;
  int changing_ = 0;
  int faint_ = 0;  ///< Of those that moved, since only they reach a count of crossings.
  // Sure detections. A stray is one that never became an object.
  int detections_ = 0;
  int strays_ = 0;
  int certain_strays_ = 0;
};

}  // namespace haarvest
