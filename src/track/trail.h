#pragma once

#include <map>
#include <set>
#include <vector>

#include "haarvest/image.h"

namespace haarvest {

/// The most frames for which an object is followed each way from a detection.
inline constexpr int kMostFollowed = 150;
/// The tracker keeps even an object that was seen once for as long as it does by default.
inline constexpr int kLeastPatience = 20;

/// Where an object was, by frame.
using Boxes = std::map<int, Rect>;

/// An object that is to be hidden in a video.
struct Trail {
  Boxes boxes;
  std::set<int> detected;  ///< The frames in which it passed the lowered threshold.
  int sure_detections = 0;

  /// What is hidden: the more often it was seen for sure, the further from its detections.
  Boxes covered() const;
};

/// The detections over the model's own threshold, by frame.
using Sights = std::multimap<int, Rect>;

/// The points of a head that turns away slide off it, and it may come back as another object. So
/// the way is covered from each last sight of an object to the next sight of any near that place.
std::vector<Boxes> ways_while_away(const Sights& sights);

}  // namespace haarvest
