#include "image/subpixels.h"

#include <algorithm>

namespace haarvest {
namespace {

Rect between_edges(std::int64_t left, std::int64_t top, std::int64_t right, std::int64_t bottom) {
  return {static_cast<int>(left), static_cast<int>(top),
          static_cast<int>(std::max<std::int64_t>(right - left, 1)),
          static_cast<int>(std::max<std::int64_t>(bottom - top, 1))};
}

}  // namespace

Rect to_subpixels(const Rect& pixels) {
  return {pixels.x * kSubpixels, pixels.y * kSubpixels, pixels.width * kSubpixels,
          pixels.height * kSubpixels};
}

Rect to_pixels(const Rect& subpixels) {
  const auto pixel = [](int edge) { return rounded_quotient(edge, kSubpixels); };
  return between_edges(pixel(subpixels.x), pixel(subpixels.y), pixel(subpixels.right()),
                       pixel(subpixels.bottom()));
}

bool overlaps_by(const Rect& a, const Rect& b, int percent) {
  const std::int64_t common = intersect(a, b).area();
  return common > 0 && 100 * common >= percent * (a.area() + b.area() - common);
}

Rect changed(const Rect& box, const BoxChange& change, int unit) {
  const int inward = unit * 3 / 8;
  const auto move = [&](int edge, int side) {
    const int share = edge < 2 ? std::clamp(change[edge], -unit, inward)
                               : std::clamp(change[edge], -inward, unit);
    return rounded_quotient(std::int64_t{share} * side, unit);
  };
  return between_edges(box.x + move(0, box.width), box.y + move(1, box.height),
                       box.right() + move(2, box.width), box.bottom() + move(3, box.height));
}

std::array<float, 4> change_between(const Rect& box, const Rect& wanted) {
  const auto share = [](int move, int side) {
    return static_cast<float>(move) / static_cast<float>(side);
  };
  return {share(wanted.x - box.x, box.width), share(wanted.y - box.y, box.height),
          share(wanted.right() - box.right(), box.width),
          share(wanted.bottom() - box.bottom(), box.height)};
}

void BoxVote::add(const Rect& box, int weight) {
  const std::array edges{box.x, box.y, box.right(), box.bottom()};
  for (std::size_t i = 0; i < edges.size(); ++i) edges_[i] += std::int64_t{weight} * edges[i];
  weight_ += weight;
  ++count_;
}

Rect BoxVote::mean() const {
  const auto edge = [&](std::size_t i) { return rounded_quotient(edges_[i], weight_); };
  return between_edges(edge(0), edge(1), edge(2), edge(3));
}

}  // namespace haarvest
