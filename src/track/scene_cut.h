#pragma once

#include <array>

#include "haarvest/image.h"

namespace haarvest {

/// A frame's coarse layout of light and dark, which movement and changes of light mostly keep.
class Layout {
 public:
  Layout() = default;
  explicit Layout(GrayView frame);

  /// Whether both have some contrast, and it lies in unrelated places, as across a cut.
  bool is_unlike(const Layout& other) const;

 private:
  static constexpr int kSide = 12;
  std::array<double, std::size_t{kSide} * kSide> cells_{};  ///< Less their mean.
};

}  // namespace haarvest
