#include "media/painting.h"

#include <algorithm>
#include <cmath>

namespace haarvest {
namespace {

void blend(std::uint8_t* pixel, Paint paint, int cover) {
  for (const std::uint8_t value : paint) {
    *pixel = static_cast<std::uint8_t>((value * cover + *pixel * (255 - cover) + 127) / 255);
    ++pixel;
  }
}

/// The first of `count` pixels that a span touches, and the one after its last.
std::pair<int, int> pixels_between(double low, double high, int count) {
  return {static_cast<int>(std::clamp(std::floor(low), 0.0, 1.0 * count)),
          static_cast<int>(std::clamp(std::ceil(high), 0.0, 1.0 * count))};
}

}  // namespace

void fill(Raster& raster, const Rect& box, Paint paint) {
  const Rect part = intersect(box, raster.bounds());
  for (int y = part.y; y < part.bottom(); ++y) {
    for (int x = part.x; x < part.right(); ++x) std::ranges::copy(paint, raster.at(x, y));
  }
}

void fill_convex(Raster& raster, std::span<const Point> corners, Paint paint) {
  for (int y = 0; y < raster.size.height; ++y) {
    const double middle = y + 0.5;
    double left = raster.size.width;
    double right = 0;
    for (std::size_t i = 0; i < corners.size(); ++i) {
      const Point from = corners[i];
      const Point to = corners[(i + 1) % corners.size()];
      if ((from.y <= middle) == (to.y <= middle)) continue;
      const double x = from.x + (middle - from.y) * (to.x - from.x) / (to.y - from.y);
      left = std::min(left, std::round(x));
      right = std::max(right, std::round(x));
    }
    fill(raster, {static_cast<int>(left), y, static_cast<int>(right - left), 1}, paint);
  }
}

void stroke(Raster& raster, Point from, Point to, double radius, Paint paint) {
  if (to.y < from.y) std::swap(from, to);
  const Point way{to.x - from.x, to.y - from.y};
  const double squared_length = std::max(way.x * way.x + way.y * way.y, 1e-9);
  const double reach = radius + 0.5;
  const auto x_at = [&](double y) {
    return from.x + way.x * std::clamp((y - from.y) / std::max(way.y, 1e-9), 0.0, 1.0);
  };
  const auto [top, bottom] = pixels_between(from.y - reach, to.y + reach, raster.size.height);
  for (int y = top; y < bottom; ++y) {
    const auto [least, most] = std::minmax({x_at(y - reach), x_at(y + 1 + reach)});
    const auto [left, right] = pixels_between(least - reach, most + reach, raster.size.width);
    for (int x = left; x < right; ++x) {
      const Point at{x + 0.5 - from.x, y + 0.5 - from.y};
      const double along = std::clamp((at.x * way.x + at.y * way.y) / squared_length, 0.0, 1.0);
      const Point gap{at.x - along * way.x, at.y - along * way.y};
      const double cover = std::clamp(reach - std::sqrt(gap.x * gap.x + gap.y * gap.y), 0.0, 1.0);
      blend(raster.at(x, y), paint, static_cast<int>(255.5 * cover));
    }
  }
}

void stencil(Raster& raster, GrayView cover, int x, int y, Paint paint) {
  const Rect part = intersect({x, y, cover.width, cover.height}, raster.bounds());
  for (int row = part.y; row < part.bottom(); ++row) {
    for (int column = part.x; column < part.right(); ++column)
      blend(raster.at(column, row), paint, cover.row(row - y)[column - x]);
  }
}

}  // namespace haarvest
