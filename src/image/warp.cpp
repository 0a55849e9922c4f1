#include "image/warp.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

#include "base/parallel.h"
#include "image/pixel.h"
#include "image/warp_kernel.h"

namespace haarvest {
namespace {

/// Held within 0 .. last. NaN, from a point on the horizon, gives 0.
float held(double coordinate, int last) {
  return coordinate > 0 ? static_cast<float>(std::min<double>(coordinate, last)) : 0;
}

/// The bytes before `end`, eight at a time: compilers take them one by one.
void copy_reversed(const std::uint8_t* end, int count, std::uint8_t* out) {
  std::uint64_t word = 0;
  constexpr int kWord = sizeof word;
  if (count < kWord) std::reverse_copy(end - count, end, out);
  for (int done = 0; done < count && count >= kWord; done += kWord) {
    const int at = std::min(done, count - kWord);
    std::memcpy(&word, end - at - kWord, kWord);
    word = __builtin_bswap64(word);
    std::memcpy(out + at, &word, kWord);
  }
}

}  // namespace

Homography Homography::shift(double x, double y) { return Homography({1, 0, x, 0, 1, y, 0, 0, 1}); }

Homography Homography::scale(double x, double y) { return Homography({x, 0, 0, 0, y, 0, 0, 0, 1}); }

Homography Homography::view(double x, double y, double z, double distance) {
  const double angle = std::hypot(x, y, z);
  if (angle == 0) return {};
  x /= angle;
  y /= angle;
  z /= angle;
  const double c = std::cos(angle);
  const double s = std::sin(angle);
  const double t = 1 - c;
  // The first two columns of Rodrigues's rotation matrix; its last row is the depth.
  return Homography({t * x * x + c, t * x * y - s * z, 0,  //
                     t * x * y + s * z, t * y * y + c, 0,  //
                     (t * x * z - s * y) / distance, (t * y * z + s * x) / distance, 1});
}

Homography Homography::then(const Homography& next) const {
  std::array<double, 9> product{};
  for (std::size_t row = 0; row < 3; ++row) {
    for (std::size_t column = 0; column < 3; ++column) {
      for (std::size_t k = 0; k < 3; ++k) {
        product[3 * row + column] += next.m_[3 * row + k] * m_[3 * k + column];
      }
    }
  }
  return Homography(product);
}

Homography Homography::inverse() const {
  // The adjugate is enough: a homography's scale does not matter.
  const auto& [a, b, c, d, e, f, g, h, i] = m_;
  return Homography({e * i - f * h, c * h - b * i, b * f - c * e,  //
                     f * g - d * i, a * i - c * g, c * d - a * f,  //
                     d * h - e * g, b * g - a * h, a * e - b * d});
}

float sample(GrayView source, Point at) {
  const float x = held(at.x - 0.5, source.width - 1);
  const float y = held(at.y - 0.5, source.height - 1);
  const int left = static_cast<int>(x);
  const int top = static_cast<int>(y);
  const int right = std::min(left + 1, source.width - 1);
  const auto along = [&](const std::uint8_t* row) {
    return static_cast<float>(row[left]) +
           (x - static_cast<float>(left)) * static_cast<float>(row[right] - row[left]);
  };
  const float upper = along(source.row(top));
  const float lower = along(source.row(std::min(top + 1, source.height - 1)));
  return upper + (y - static_cast<float>(top)) * (lower - upper);
}

GrayImage warp(GrayView source, const Homography& to_source, Size size) {
  GrayImage result(size);
  if (to_source.is_affine()) {
    warp_affine(source, to_source, size, result);
    return result;
  }
  for (int y = 0; y < size.height; ++y) {
    std::uint8_t* out = result.row(y);
    for (int x = 0; x < size.width; ++x) {
      out[x] = to_byte(sample(source, to_source({x + 0.5, y + 0.5})));
    }
  }
  return result;
}

void warp_affine(GrayView source, const Homography& to_source, Size size, GrayImage& result) {
  // The sum of two must not overflow.
  const auto fixed = [](double pixels) {
    constexpr double kFar = (1 << 30) - 1;
    return static_cast<int>(std::clamp(256 * pixels + 0.5, -kFar, kFar) + kFar) -
           static_cast<int>(kFar);
  };
  const Point origin = to_source({0.5, 0.5});
  const Point right = to_source({1.5, 0.5});
  const Point below = to_source({0.5, 1.5});
  std::vector<std::int32_t> offsets(std::size_t{2} * size.width);
  for (int x = 0; x < size.width; ++x) {
    offsets[x] = fixed(x * (right.x - origin.x));
    offsets[size.width + x] = fixed(x * (right.y - origin.y));
  }
  result.reset(size);
  parallel_chunks(result.height(), 128, [&](std::size_t begin, std::size_t end) {
    for (auto y = static_cast<int>(begin); y < static_cast<int>(end); ++y) {
      warp_row(source, fixed(origin.x - 0.5 + y * (below.x - origin.x)),
               fixed(origin.y - 0.5 + y * (below.y - origin.y)),
               {offsets.data(), offsets.data() + size.width, size.width}, result.row(y));
    }
  });
}

Homography about_middles(const Homography& map, Size from, Size to) {
  return Homography::shift(-from.width / 2.0, -from.height / 2.0)
      .then(map)
      .then(Homography::shift(to.width / 2.0, to.height / 2.0));
}

GrayImage reorient(GrayView source, unsigned orientation) {
  GrayImage result;
  reorient(source, orientation, result);
  return result;
}

void reorient(GrayView source, unsigned orientation, GrayImage& result) {
  const bool transposed = (orientation & kTranspose) != 0;
  result.reset(transposed ? Size{source.height, source.width} : source.size());
  const std::uint8_t* origin = source.pixels;
  std::ptrdiff_t across = 1;
  std::ptrdiff_t down = source.stride;
  if ((orientation & kMirror) != 0) {
    origin += source.width - 1;
    across = -across;
  }
  if ((orientation & kFlip) != 0) {
    origin += (source.height - 1) * source.stride;
    down = -down;
  }
  if (transposed) std::swap(across, down);
  const int width = result.width();
  // A transposed strip of so many columns reads few enough lines for the cache.
  const int strip = transposed ? 32 : width;
  for (int left = 0; left < width; left += strip) {
    const int count = std::min(strip, width - left);
    for (int y = 0; y < result.height(); ++y) {
      std::uint8_t* out = result.row(y) + left;
      const std::uint8_t* in = origin + y * down + left * across;
      if (across == 1) {
        std::copy_n(in, count, out);
      } else if (across == -1) {
        copy_reversed(in + 1, count, out);
      } else {
        for (int x = 0; x < count; ++x) out[x] = in[x * across];
      }
    }
  }
}

Rect reorient(Rect box, Size size, unsigned orientation) {
  if ((orientation & kMirror) != 0) box.x = size.width - box.right();
  if ((orientation & kFlip) != 0) box.y = size.height - box.bottom();
  return (orientation & kTranspose) != 0 ? Rect{box.y, box.x, box.height, box.width} : box;
}

void paste(GrayView source, int x, int y, GrayImage& target) {
  for (int row = 0; row < source.height; ++row) {
    std::copy_n(source.row(row), source.width, target.row(y + row) + x);
  }
}

}  // namespace haarvest
