#pragma once

#include <span>
#include <vector>

#include "track/track.h"

namespace haarvest {

struct Match {
  std::size_t track = 0;
  std::size_t observation = 0;
  bool is_jump = false;  ///< It was not found by its predicted motion.
  /// It jumped far, and another detection would have made as much sense.
  bool is_ambiguous = false;
};

/// Pairs tracks with detections by their predicted motion. As in ByteTrack (Zhang and others,
/// 2022), a weak detection may continue a track, but a sure one has the better claim. Tracks whose
/// motion is not known, or has failed, are then matched by how the things round them have moved.
std::vector<Match> match(std::span<const Track> tracks, std::span<const Observation> seen,
                         const FrameContext& now);

}  // namespace haarvest
