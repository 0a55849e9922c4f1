#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "haarvest/image.h"

namespace haarvest {

/// Chooses varied, sharp frames of a video as it goes by. It keeps about 100 KB for each frame that
/// it is to choose, however long the video is.
///
/// The video is cut into segments wherever the picture has changed, and the sharpest frame stands
/// for each. Short neighbours are merged until few enough are left, so the choice is spread evenly
/// over the changes, and a stretch in which nothing moves counts as one frame.
class FrameChooser {
 public:
  /// The greatest count that `finish` may be asked for, which is at least 1.
  explicit FrameChooser(std::size_t capacity) : capacity_(capacity) {}

  /// In the order of their numbers, and all of one size and with the same planes.
  void add(std::size_t number, PictureView frame);
  /// The numbers in order: `count` of them, or fewer if the rest are near-duplicates of these.
  std::vector<std::size_t> finish(std::size_t count) &&;

 private:
  /// The means of a coarse grid in each plane, and the range of the 3x3 cells round each, widened.
  struct Signature {
    std::vector<std::uint8_t> means;
    std::vector<std::uint8_t> lows;
    std::vector<std::uint8_t> highs;

    static Signature of(PictureView frame);
    /// Whether every cell lies in the other's range. That allows for noise and for slight shaking,
    /// but not for a small object in a new place.
    bool resembles(const Signature& other) const;
  };

  /// Times count the changes of the picture.
  struct Segment {
    std::size_t number = 0;  ///< Of its sharpest frame, as are the next three.
    double sharpness = 0;
    Signature signature;
    std::size_t time = 0;
    std::size_t length = 1;
  };

  void close_segment();
  void merge_pair();

  std::size_t capacity_;
  std::vector<Segment> segments_;  ///< No two resemble each other.
  std::optional<Segment> open_;
  Signature opening_;  ///< Of the open segment's first frame.
  std::size_t time_ = 0;
};

}  // namespace haarvest
