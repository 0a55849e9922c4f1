#pragma once

#include <array>

#include "haarvest/image.h"

namespace haarvest {

/// Tells a cut by a frame's coarse layout of light and dark, which movement and changes of light
/// mostly keep.
class CutWatch {
 public:
  /// Takes the next frame. True if nearly all of its layout is unrelated to the last one's, though
  /// that one was like its own forerunner: a fast belt that fills the view is always unrelated.
  bool is_cut(GrayView frame);

 private:
  static constexpr int kSide = 12;
  using Layout = std::array<double, std::size_t{kSide} * kSide>;

  static Layout layout_of(GrayView frame);
  static bool are_unrelated(const Layout& a, const Layout& b);

  Layout last_{};
  bool has_last_ = false;
  bool was_steady_ = false;
};

}  // namespace haarvest
