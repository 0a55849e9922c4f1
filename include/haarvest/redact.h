#pragma once

// Hiding what a detector finds. docs/redacting.md says how the defaults favour hiding.

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "haarvest/detect.h"

namespace haarvest {

enum class HidingStyle {
  kBlur,    ///< Smooth, and made from a few means alone, so that it cannot be sharpened again.
  kBlocks,  ///< Those means as flat blocks.
  kFill,    ///< Black.
};

struct RedactOptions {
  DetectOptions detect;  ///< Without a `min_score`, each model's threshold is lowered.
  double margin = 0.3;   ///< Added on each side, as a share of the box's width or height.
  /// A model that fails in other places. What it finds in a picture, at its own threshold, is
  /// hidden too, unless `detect` has a higher `min_score` than usual. Videos do without it.
  std::optional<Detector> second_opinion;
};

/// What is to be hidden in a picture, and how far that can be trusted.
struct PictureRegions {
  std::vector<Detection> regions;  ///< Upright and with their margins, so they may overhang.
  bool has_sure = false;           ///< One of them passed its model's own threshold.
  /// The count of candidates near the lowered threshold, on either side; the nearer count more.
  double doubt = 0;
};

/// Works out what is to be hidden in pictures, or in the frames of one video.
class Redactor {
 public:
  /// Throws OptionError for a bad option.
  explicit Redactor(const Detector& detector, RedactOptions options = {});
  Redactor(Redactor&&) noexcept;
  Redactor& operator=(Redactor&&) noexcept;
  ~Redactor();

  /// The regions of a picture that stands alone. They may overhang it. Any thread may call this.
  std::vector<Rect> regions_in(PictureView picture) const;
  /// The same, with what is known of them.
  PictureRegions examine(PictureView picture) const;

  /// Takes a video's next frame, which it does not keep.
  void add_frame(PictureView frame);
  /// The regions of each frame so far: objects are followed back from their first detection, on
  /// from their last, and across the frames in which they were lost.
  std::vector<std::vector<Rect>> regions_by_frame() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// Whether two pictures have one size and are as alike as neighbouring frames of a video.
bool could_be_neighbours(GrayView first, GrayView second);

/// Replaces the regions of a picture that has `channels` bytes for each pixel.
void hide(std::uint8_t* pixels, Size size, std::ptrdiff_t stride, int channels,
          std::span<const Rect> regions, HidingStyle style);

}  // namespace haarvest
