#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "haarvest/image.h"

namespace haarvest {

enum class Plane { kSums, kSquares, kTilted };

/// Where the entries of a tile's integral images lie: one plane after another. With step 2 a row
/// holds the even columns and then the odd, so that one corner of neighbouring windows is one load
/// at either step.
struct IntegralLayout {
  IntegralLayout() = default;
  /// For tiles of up to this many pixels.
  IntegralLayout(Size largest, int window_step)
      : step(window_step),
        pitch((largest.width + 36 + 15) / 16 * 16 | 16),
        rows(largest.height + 2) {}

  int step = 1;
  int pitch = 0;  ///< Entries in a row; an odd number of cache lines, to use every cache set.
  int rows = 0;   ///< In a plane.

  int offset(int x, int y, Plane plane = Plane::kSums) const {
    const int column = step == 2 ? x % 2 * (pitch / 2) + x / 2 : x;
    return (static_cast<int>(plane) * rows + y) * pitch + column;
  }
};

/// Integral images, modulo 2^32, built a row at a time. Tilted entries differ from the usual ones
/// by terms that cancel in every rectangle's sum.
class IntegralTile {
 public:
  /// The bytes that `append` may read past a row's last pixel.
  static constexpr int kSlack = 16;

  struct Shape {
    IntegralLayout layout;
    int width = 0;
    bool squares = false;
    bool tilted = false;
  };

  void reset(const Shape& shape);
  void append(const std::uint8_t* pixels);
  int rows() const { return rows_; }
  const std::uint32_t* row(int y) const { return entries_.data() + index_of(y); }

 private:
  std::ptrdiff_t index_of(int y) const { return kGuard + std::ptrdiff_t{y} * shape_.layout.pitch; }

  static constexpr int kGuard = 16;
  Shape shape_;
  int rows_ = 0;
  std::vector<std::uint32_t> entries_;
  std::vector<std::uint32_t> diagonals_;
};

}  // namespace haarvest
