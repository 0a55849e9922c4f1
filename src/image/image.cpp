#include "haarvest/image.h"

#include <algorithm>

namespace haarvest {

Rect intersect(const Rect& a, const Rect& b) {
  const int x = std::max(a.x, b.x);
  const int y = std::max(a.y, b.y);
  const Rect shared{x, y, std::min(a.right(), b.right()) - x, std::min(a.bottom(), b.bottom()) - y};
  return shared.empty() ? Rect{} : shared;
}

Rect enclosing(const Rect& a, const Rect& b) {
  const int x = std::min(a.x, b.x);
  const int y = std::min(a.y, b.y);
  return {x, y, std::max(a.right(), b.right()) - x, std::max(a.bottom(), b.bottom()) - y};
}

double overlap(const Rect& a, const Rect& b) {
  const std::int64_t shared = intersect(a, b).area();
  if (shared == 0) return 0;
  return static_cast<double>(shared) / static_cast<double>(a.area() + b.area() - shared);
}

GrayImage::GrayImage(Size size, std::uint8_t fill)
    : size_(size.empty() ? Size{} : size), pixels_(static_cast<std::size_t>(size_.area()), fill) {}

GrayImage::GrayImage(GrayView source) : GrayImage(source.size()) {
  for (int y = 0; y < height(); ++y) std::copy_n(source.row(y), width(), row(y));
}

void GrayImage::reset(Size size) {
  size_ = size.empty() ? Size{} : size;
  pixels_.resize(static_cast<std::size_t>(size_.area()));
}

}  // namespace haarvest
