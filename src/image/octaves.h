#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <vector>

#include "haarvest/image.h"

namespace haarvest {

enum Plane : int { kLuma, kBlue, kRed };

/// A picture's planes and all their halvings. Colour is never used at full size.
class Octaves {
 public:
  struct Octave {
    GrayView pixels;
    int halvings = 0;
  };

  Octaves() = default;
  Octaves(const Octaves&) = delete;
  Octaves& operator=(const Octaves&) = delete;

  /// Borrows the picture. The last one's memory is used again.
  void reset(PictureView picture);
  /// Lets go of the picture, and of all that is finer than `finest` halvings.
  void detach(int finest);

  /// Starts from these planes, which lack so many halvings. Those of colour may be empty.
  void assign(Size size, const std::array<int, 3>& halvings,
              const std::function<GrayImage(Plane)>& finest);
  /// Becomes a copy of `source`, of another size, in which `change` has remade each plane.
  void assign(const Octaves& source, Size size,
              const std::function<GrayImage(Plane, GrayView)>& change);

  /// Before any shrinking.
  Size size() const { return size_; }
  bool has_colour() const { return !octaves_[kBlue].empty(); }
  /// The one that is nearest to so many halvings.
  const Octave& octave(Plane plane, int halvings) const;
  /// The luma with the most detail. Only after `detach`.
  const GrayImage& finest() const { return images_[kLuma][octave(kLuma, 0).halvings]; }
  std::array<int, 3> finest_halvings() const;
  std::size_t bytes() const;

 private:
  /// Halves the plane's last octave until a side is one pixel.
  void add_halvings(Plane plane);

  Size size_;
  std::array<std::vector<Octave>, 3> octaves_;       ///< Finest first.
  std::array<std::array<GrayImage, 32>, 3> images_;  ///< By halvings.
};

}  // namespace haarvest
