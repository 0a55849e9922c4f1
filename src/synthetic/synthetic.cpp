#include "synthetic/synthetic.h"

#include <algorithm>
#include <cmath>

#include "base/random.h"
#include "image/pixel.h"

namespace synthetic {
namespace {

using namespace haarvest;

enum class Kind : std::uint8_t { kDisc, kRing, kBar, kStripes, kWedge };

/// How far inside the shape a point is, in units of its radius; negative outside.
double depth_in(Kind kind, double u, double v, double thickness) {
  const double radius = std::sqrt(u * u + v * v);
  switch (kind) {
    case Kind::kDisc: return 1 - radius;
    case Kind::kRing: return std::min(1 - radius, radius - 1 + thickness / 2);
    case Kind::kBar: return std::min(0.7 - std::abs(u), 0.7 * thickness - std::abs(v));
    case Kind::kStripes:
      return std::min({0.7 - std::abs(u), 0.7 - std::abs(v), std::sin(14 * u) / 14});
    case Kind::kWedge: break;
  }
  return std::min(0.5 - v, (v + 0.9) * thickness / 2 - std::abs(u));
}

void add_shape(GrayImage& picture, Random& random) {
  // Small shapes far outnumber large ones, so that the picture looks alike at every scale.
  const double radius = std::min(5 / std::sqrt(random.unit() + 1e-4), picture.width() / 3.0);
  const double centre_x = random.between(0, picture.width());
  const double centre_y = random.between(0, picture.height());
  const double angle = random.chance(0.4) ? 0 : random.within(3.2);
  const auto kind = static_cast<Kind>(random.below(5));
  const double thickness = random.between(0.15, 1);
  const double gray = random.between(10, 245);
  const double slope = random.within(35);
  const int reach = static_cast<int>(radius) + 2;
  const Rect area = intersect({static_cast<int>(centre_x) - reach,
                               static_cast<int>(centre_y) - reach, 2 * reach, 2 * reach},
                              picture.view().bounds());
  const double c = std::cos(angle) / radius;
  const double s = std::sin(angle) / radius;
  for (int y = area.y; y < area.bottom(); ++y) {
    for (int x = area.x; x < area.right(); ++x) {
      const double u = (x - centre_x) * c + (y - centre_y) * s;
      const double v = (y - centre_y) * c - (x - centre_x) * s;
      const double cover = std::clamp(depth_in(kind, u, v, thickness) * radius + 0.5, 0.0, 1.0);
      std::uint8_t& pixel = picture.row(y)[x];
      pixel = to_byte(static_cast<float>(pixel + cover * (gray + slope * u - pixel)));
    }
  }
}

}  // namespace

GrayImage clutter(Size size, std::uint64_t seed) {
  Random random(seed);
  GrayImage picture(size, static_cast<std::uint8_t>(40 + random.below(170)));
  for (std::int64_t shape = 0; shape <= size.area() / 250; ++shape) add_shape(picture, random);
  for (std::int64_t i = 0; i < size.area(); ++i) {
    picture.row(0)[i] = to_byte(static_cast<float>(picture.row(0)[i] + 2 * random.bell()));
  }
  return picture;
}

Cutout sign(int side) {
  Cutout cutout{GrayImage({side, side}), GrayImage({side, side})};
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) {
      const double u = (2 * x + 1.0) / side - 1;
      const double v = (2 * y + 1.0) / side - 1;
      const double radius = std::hypot(u, v);
      const bool head = v < 0 && std::abs(u) < (v + 0.62) * 0.8;
      const bool shaft = v >= 0 && v < 0.58 && std::abs(u) < 0.16;
      cutout.gray.row(y)[x] = radius > 0.78 ? 70 : head || shaft ? 25 : 230;
      cutout.alpha.row(y)[x] = radius <= 1 ? 255 : 0;
    }
  }
  return cutout;
}

}  // namespace synthetic
