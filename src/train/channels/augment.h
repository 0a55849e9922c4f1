#pragma once

#include "base/random.h"
#include "channels/cell_pixels.h"
#include "image/warp.h"
#include "train/channels/outline.h"

namespace haarvest::channels {

/// The changes that leave an object what it is.
struct Augmentation {
  bool mirror = false;
  double rotation = 0;  ///< Degrees either way.
  double light = 1;

  /// Whether a box stays much as it is under every turn.
  bool is_nearly_upright() const { return rotation <= 15; }
  /// Whether objects may lie on their side, so that they have no one shape.
  bool is_turning() const { return rotation > 45; }
  /// The mirrorings and quarter turns that it allows, as `reorient` takes them. The first is none.
  std::vector<int> orientations() const;
};

/// A change of exposure, contrast and white balance.
class Relighting {
 public:
  Relighting(double strength, Random& random);
  void apply(Plane plane, std::uint8_t* pixels, std::size_t count) const;

 private:
  // In 256ths.
  int gain_;
  int bend_;
  int lift_;
  int saturation_;
  std::array<int, 3> tint_{};
};

/// A picture mirrored and turned about a point. Boxes in it are measured from that point.
class Turn {
 public:
  /// `centre` is in subpixels, like all boxes.
  Turn(Point centre, bool mirrored, double degrees, double stretch);

  /// The box round an outline that fills `box`.
  Rect of(const Rect& box, const Outline& outline) const;
  const Homography& to_picture() const { return to_picture_; }

 private:
  Homography from_picture_;
  Homography to_picture_;
};

/// A turn that the augmentation allows. If `keep_box`, it is near a quarter turn, so that the true
/// box does not depend on the outline.
Turn draw_turn(Point centre, const Augmentation& augmentation, bool keep_box, Random& random);

/// Samples a grid of the turned picture, and relights it at random.
void render(const Octaves& picture, const Turn& turn, const Grid& grid, double light,
            Random& random, CellPixels& pixels);

}  // namespace haarvest::channels
