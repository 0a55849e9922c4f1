#pragma once

#include <array>
#include <deque>

#include "haarvest/image.h"

namespace haarvest {

/// The fine structure of a part of a frame, without its brightness or contrast.
class Texture {
 public:
  /// What lies outside the frame repeats its edge.
  Texture(GrayView frame, const Rect& part);

  /// The correlation, at the best shift of up to `reach` of the 32 cells on a side.
  double likeness(const Texture& other, int reach) const;

 private:
  static constexpr int kSide = 32;
  std::array<float, std::size_t{kSide} * kSide>
      cells_{};  ///< Their squares sum to 1, or all are 0.
};

/// Points can be followed right through a dissolve, since each frame is like the last. This tells
/// when one object's box has so come to lie on another shot.
class DissolveWatch {
 public:
  void note_detection(GrayView frame, const Rect& box, double seconds);
  /// For each frame in which the object is only followed. True once neither it nor the scene is
  /// like what was seen at a recent detection, and the box either keeps still against its
  /// surroundings or has gone undetected for long.
  bool has_dissolved(GrayView frame, const Rect& box, double seconds);

 private:
  struct Sighting {
    double seconds = 0;
    Texture object;
    Texture scene;
  };

  std::deque<Sighting> sightings_;
  std::deque<Texture> surroundings_;  ///< In the last frames, while it was only followed.
  double last_detected_ = 0;
};

}  // namespace haarvest
