#include "train/channels/outline.h"

#include <algorithm>
#include <cmath>

#include "refine/tree_heads.h"

namespace haarvest::channels {
namespace {

constexpr int kPoints = 48;
/// Shapes are tried in so many steps either way from the upright ellipse and the diamond.
constexpr int kSteps = 8;

/// `slant` runs from -1 to 1, at which the ellipse is one of the box's diagonals.
Outline ellipse(double slant) {
  Outline points;
  for (int i = 0; i < kPoints; ++i) {
    const double angle = radians(360.0 * i / kPoints);
    points.push_back({std::cos(angle), std::sin(angle + std::asin(slant))});
  }
  return points;
}

/// With corners at (top, -1) and (1, right), and opposite them.
Outline parallelogram(double top, double right) {
  const std::array<Point, 5> corners{{{top, -1}, {1, right}, {-top, 1}, {-1, -right}, {top, -1}}};
  Outline points;
  for (int i = 0; i < kPoints; ++i) {
    constexpr int kPerSide = kPoints / 4;
    const Point from = corners[i / kPerSide];
    const Point to = corners[i / kPerSide + 1];
    const double along = 1.0 * (i % kPerSide) / kPerSide;
    points.push_back({from.x + along * (to.x - from.x), from.y + along * (to.y - from.y)});
  }
  return points;
}

/// The mean root of the contrast across the outline, or 0 if a side of it is very short.
double edge_strength(const Outline& outline, const CellPixels& cut) {
  constexpr double kReach = 0.07;
  const auto value = [&](Plane plane, Point at) {
    const Size size = cut.size(plane);
    const double half = kBoxCells * (plane == kLuma ? 1 : 0.5);
    return sample({cut.row(plane, 0), size.width, size.height, size.width},
                  {size.width / 2.0 + at.x * half, size.height / 2.0 + at.y * half});
  };
  double total = 0;
  double length = 0;
  double area = 0;
  for (std::size_t i = 0; i < outline.size(); ++i) {
    const Point from = outline[i];
    const Point to = outline[(i + 1) % outline.size()];
    const double step = std::hypot(to.x - from.x, to.y - from.y);
    if (step == 0) continue;
    const Point middle{(from.x + to.x) / 2, (from.y + to.y) / 2};
    const Point normal{(to.y - from.y) / step * kReach, (from.x - to.x) / step * kReach};
    double contrast = 0;
    for (const Plane plane : {kLuma, kBlue, kRed}) {
      contrast += std::abs(value(plane, {middle.x + normal.x, middle.y + normal.y}) -
                           value(plane, {middle.x - normal.x, middle.y - normal.y}));
    }
    total += step * std::sqrt(contrast);
    length += step;
    area += (from.x * to.y - to.x * from.y) / 2;
  }
  constexpr double kLeastArea = 0.7;  // Of the box's 4.
  return area < kLeastArea ? 0 : total / length;
}

}  // namespace

const Outline& plain_outline() {
  static const Outline outline = ellipse(0);
  return outline;
}

Outline fit_outline(const Octaves& picture, const Rect& box) {
  // Among so many shapes one always fits a little better by chance.
  constexpr double kClearlyBetter = 1.15;
  thread_local CellPixels cut;
  sample_grid(picture, grid_round(box), cut);
  Outline best = plain_outline();
  double most = kClearlyBetter * edge_strength(best, cut);
  const auto offer = [&](Outline outline) {
    const double strength = edge_strength(outline, cut);
    if (strength <= most) return;
    most = strength;
    best = std::move(outline);
  };
  for (int i = -kSteps; i <= kSteps; ++i) {
    offer(ellipse(0.95 * i / kSteps));
    for (int k = -kSteps; k <= kSteps; ++k)
      offer(parallelogram(1.0 * i / kSteps, 1.0 * k / kSteps));
  }
  return best;
}

}  // namespace haarvest::channels
