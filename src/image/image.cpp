#include "haarvest/image.h"

#include <algorithm>

namespace haarvest {

Rect intersect(const Rect& a, const Rect& b) {
  const int x = std::max(a.x, b.x);
  const int y = std::max(a.y, b.y);
  const Rect shared{x, y, std::min(a.right(), b.right()) - x, std::min(a.bottom(), b.bottom()) - y};
  return shared.empty() ? Rect{} : shared;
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

GrayImage to_gray(const std::uint8_t* pixels, Size size, std::ptrdiff_t stride,
                  ChannelOrder order) {
  const bool red_first = order == ChannelOrder::kRgb || order == ChannelOrder::kRgba;
  const int channels = order == ChannelOrder::kRgb || order == ChannelOrder::kBgr ? 3 : 4;
  const int first_weight = red_first ? 9798 : 3735;
  const int last_weight = red_first ? 3735 : 9798;
  GrayImage gray(size);
  for (int y = 0; y < gray.height(); ++y) {
    const std::uint8_t* in = pixels + y * stride;
    std::uint8_t* out = gray.row(y);
    for (int x = 0; x < size.width; ++x, in += channels) {
      out[x] = static_cast<std::uint8_t>(
          (first_weight * in[0] + 19235 * in[1] + last_weight * in[2] + 16384) >> 15);
    }
  }
  return gray;
}

}  // namespace haarvest
