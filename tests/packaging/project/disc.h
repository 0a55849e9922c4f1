#pragma once

#include <haarvest/image.h>

#include <cmath>
#include <random>

/// Blocks of random gray, and a bright ring with a dark middle in `box`, unless that is empty.
inline haarvest::GrayImage scene(unsigned seed, const haarvest::Rect& box) {
  haarvest::GrayImage picture({160, 120});
  for (int y = 0; y < picture.height(); ++y) {
    for (int x = 0; x < picture.width(); ++x) {
      std::minstd_rand block(std::minstd_rand(1 + seed + x / 7)() ^ std::minstd_rand(99 + y / 5)());
      const double radius = std::hypot(2 * (x - box.x) - box.width, 2 * (y - box.y) - box.height);
      const int ring = radius < box.width / 2.0 ? 20 : 240;
      picture.row(y)[x] = static_cast<std::uint8_t>(radius < box.width ? ring : block() >> 8U);
    }
  }
  return picture;
}
