#include "image/turned_box.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/rounding.h"

namespace haarvest {
namespace {

/// Positive if `point` is on the inner side of a clockwise outline's edge.
double side_of(Point from, Point to, Point point) {
  return (to.x - from.x) * (point.y - from.y) - (to.y - from.y) * (point.x - from.x);
}

/// The part of a convex outline on the inner side of an edge.
std::vector<Point> cut(const std::vector<Point>& outline, Point from, Point to) {
  std::vector<Point> kept;
  for (std::size_t i = 0; i < outline.size(); ++i) {
    const Point here = outline[i];
    const Point next = outline[(i + 1) % outline.size()];
    const double depth = side_of(from, to, here);
    const double next_depth = side_of(from, to, next);
    if (depth >= 0) kept.push_back(here);
    if ((depth >= 0) == (next_depth >= 0)) continue;
    const double share = depth / (depth - next_depth);
    kept.push_back({here.x + share * (next.x - here.x), here.y + share * (next.y - here.y)});
  }
  return kept;
}

}  // namespace

Rect box_round(Point centre, Size size) {
  return {static_cast<int>(std::lround(centre.x - size.width / 2.0)),
          static_cast<int>(std::lround(centre.y - size.height / 2.0)), size.width, size.height};
}

Rect with_margin(const Rect& box, double margin) {
  const auto across = static_cast<int>(std::lround(margin * box.width));
  const auto down = static_cast<int>(std::lround(margin * box.height));
  return {box.x - across, box.y - down, box.width + 2 * across, box.height + 2 * down};
}

double wrapped(double degrees) { return std::remainder(degrees, 360) + 0.0; }  // Never -0.

double reported(double degrees) { return rounded_to_parts(wrapped(degrees), 10); }

std::array<Point, 4> TurnedBox::corners() const {
  const Point centre = centre_of(box);
  const Homography place =
      Homography::turn(radians(degrees)).then(Homography::shift(centre.x, centre.y));
  const double x = box.width / 2.0;
  const double y = box.height / 2.0;
  return {place({-x, -y}), place({x, -y}), place({x, y}), place({-x, y})};
}

Rect TurnedBox::bounds() const {
  const double c = std::abs(std::cos(radians(degrees)));
  const double s = std::abs(std::sin(radians(degrees)));
  const auto whole = [](double length) { return static_cast<int>(std::ceil(length - 1e-6)); };
  return box_round(centre_of(box),
                   {whole(c * box.width + s * box.height), whole(s * box.width + c * box.height)});
}

double common_area(const TurnedBox& a, const TurnedBox& b) {
  const std::array<Point, 4> start = a.corners();
  const std::array<Point, 4> edges = b.corners();
  std::vector<Point> outline(start.begin(), start.end());
  for (std::size_t i = 0; i < 4; ++i) outline = cut(outline, edges[i], edges[(i + 1) % 4]);
  double twice = 0;
  for (std::size_t i = 2; i < outline.size(); ++i) {
    twice += side_of(outline[0], outline[i - 1], outline[i]);
  }
  return twice / 2;
}

}  // namespace haarvest
