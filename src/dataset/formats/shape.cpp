#include "dataset/formats/shape.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/rounding.h"
#include "image/warp.h"

namespace haarvest {
namespace {

/// So that a box comes back with the numbers that it was given, after any sum or turn.
double without_noise(double value) { return rounded_to_parts(value, 1e10); }

}  // namespace

LabelShape LabelShape::box(double x, double y, double width, double height) {
  return between(x, y, x + width, y + height);
}

LabelShape LabelShape::between(double left, double top, double right, double bottom) {
  return outline(std::array{left, top, right, top, right, bottom, left, bottom});
}

LabelShape LabelShape::centred(double x, double y, double width, double height) {
  return box(x - width / 2, y - height / 2, width, height);
}

LabelShape LabelShape::ellipse(double x, double y, double radius_across, double radius_down) {
  LabelShape shape;
  shape.pieces_.push_back({{{x, y}, {radius_across, 0}, {0, radius_down}}});
  return shape;
}

LabelShape LabelShape::outline(std::span<const double> points) {
  LabelShape shape;
  for (std::size_t i = 0; i < points.size() && points.size() % 2 == 0; i += 2)
    shape.pieces_.push_back({{{points[i], points[i + 1]}}});
  return shape;
}

LabelShape LabelShape::mask(std::span<const double> runs, double width) {
  LabelShape shape;
  double start = 0;
  for (std::size_t i = 0; i < runs.size(); start += runs[i++]) {
    if (!(runs[i] >= 0 && width >= 1)) return {};
    if (i % 2 == 0 || runs[i] == 0) continue;
    const double top = std::floor(start / width);
    const double bottom = std::floor((start + runs[i] - 1) / width) + 1;
    shape.add(bottom - top > 1 ? between(0, top, width, bottom)
                               : box(start - top * width, top, runs[i], 1));
  }
  return shape;
}

LabelShape LabelShape::moved(double across, double down) const {
  LabelShape shape = *this;
  for (Piece& piece : shape.pieces_) piece[0] = {piece[0][0] + across, piece[0][1] + down};
  return shape;
}

LabelShape LabelShape::mapped(double a, double b, double c, double d) const {
  LabelShape shape = *this;
  for (Piece& piece : shape.pieces_) {
    for (auto& v : piece) v = {a * v[0] + b * v[1], c * v[0] + d * v[1]};
  }
  return shape;
}

LabelShape LabelShape::scaled(double across, double down) const {
  return mapped(across, 0, 0, down);
}

LabelShape LabelShape::transposed() const { return mapped(0, 1, 1, 0); }

LabelShape LabelShape::turned(double degrees, double x, double y) const {
  if (degrees == 0) return *this;
  const double cosine = std::cos(radians(degrees));
  const double sine = std::sin(radians(degrees));
  return moved(-x, -y).mapped(cosine, -sine, sine, cosine).moved(x, y);
}

LabelShape LabelShape::turned(double degrees) const {
  const Annotation own = bounds();
  return turned(degrees, own.x + own.width / 2, own.y + own.height / 2);
}

Annotation LabelShape::bounds(std::string name) const {
  std::array low{HUGE_VAL, HUGE_VAL};
  std::array high{-HUGE_VAL, -HUGE_VAL};
  bool readable = !pieces_.empty();
  for (const auto& [centre, first, second] : pieces_) {
    for (const int axis : {0, 1}) {
      const double reach = std::hypot(first[axis], second[axis]);
      readable &= std::isfinite(centre[axis] + reach);
      low[axis] = std::min(low[axis], centre[axis] - reach);
      high[axis] = std::max(high[axis], centre[axis] + reach);
    }
  }
  if (!readable) return {NAN, NAN, NAN, NAN, false, false, std::move(name)};
  return {.x = without_noise(low[0]),
          .y = without_noise(low[1]),
          .width = without_noise(high[0] - low[0]),
          .height = without_noise(high[1] - low[1]),
          .name = std::move(name)};
}

void LabelShape::add(const LabelShape& part) {
  if (part.pieces_.empty()) pieces_.push_back({{{NAN, NAN}}});
  pieces_.insert(pieces_.end(), part.pieces_.begin(), part.pieces_.end());
}

bool has_area(const Annotation& box) {
  return std::isfinite(box.x + box.y + box.width + box.height) && box.width > 0 && box.height > 0;
}

std::vector<Annotation> boxes_of(std::span<const ObjectPart> parts) {
  std::vector<ObjectPart> objects;
  std::map<std::pair<std::string, std::string>, std::size_t> places;
  for (const ObjectPart& part : parts) {
    const std::size_t place =
        part.group.empty()
            ? objects.size()
            : places.try_emplace({part.group, part.name}, objects.size()).first->second;
    if (place == objects.size()) objects.push_back({.name = part.name});
    objects[place].shape.add(part.shape);
    objects[place].ignored |= part.ignored;
  }
  std::vector<Annotation> boxes;
  boxes.reserve(objects.size());
  for (const ObjectPart& object : objects)
    boxes.emplace_back(object.shape.bounds(object.name)).ignored = object.ignored;
  return boxes;
}

}  // namespace haarvest
