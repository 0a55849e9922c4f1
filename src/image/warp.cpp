#include "image/warp.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "base/parallel.h"
#include "image/pixel.h"

namespace haarvest {
namespace {

constexpr int kPlaceBits = 24;
constexpr int kLongestRun = 128;
constexpr int kBatch = 8;

/// In parts of a pixel that have so many bits, from the centre of the first.
struct FixedPlace {
  std::int64_t x = 0;
  std::int64_t y = 0;
};

std::uint64_t pair_at(const std::uint8_t* pixels) {
  static_assert(std::endian::native == std::endian::little);
  std::uint16_t pair = 0;
  std::memcpy(&pair, pixels, sizeof pair);
  return pair;
}

/// Bilinear samples along a line. The pixels are gathered first, so that blending them vectorises.
void sample_run(GrayView source, FixedPlace start, FixedPlace step, int count, std::uint8_t* out) {
  using Pair = std::array<std::uint8_t, 2>;
  std::array<Pair, kLongestRun> uppers;  // NOLINT: written next.
  std::array<Pair, kLongestRun> lowers;  // NOLINT
  const auto is_inside = [&](int i) {
    const std::int64_t x = (start.x + i * step.x) >> kPlaceBits;
    const std::int64_t y = (start.y + i * step.y) >> kPlaceBits;
    return x >= 0 && y >= 0 && x + 1 < source.width && y + 1 < source.height;
  };
  const auto gather_at_edge = [&](int i) {
    const auto held_pair = [](std::int64_t place, int side) {
      const std::int64_t pixel = place >> kPlaceBits;
      return std::pair{static_cast<int>(std::clamp<std::int64_t>(pixel, 0, side - 1)),
                       static_cast<int>(std::clamp<std::int64_t>(pixel + 1, 0, side - 1))};
    };
    const auto [left, right] = held_pair(start.x + i * step.x, source.width);
    const auto [top, bottom] = held_pair(start.y + i * step.y, source.height);
    uppers[i] = {source.row(top)[left], source.row(top)[right]};
    lowers[i] = {source.row(bottom)[left], source.row(bottom)[right]};
  };
  int begin = 0;
  int end = count;
  while (begin < end && !is_inside(begin)) gather_at_edge(begin++);
  while (begin < end && !is_inside(end - 1)) gather_at_edge(--end);
  FixedPlace at{start.x + begin * step.x, start.y + begin * step.y};
  for (; begin + kBatch <= end; begin += kBatch) {
    // Loads may have to wait for earlier stores, so there are few of those.
    std::array<std::uint64_t, kBatch / 4> upper{};
    std::array<std::uint64_t, kBatch / 4> lower{};
    for (unsigned i = 0; i < kBatch; ++i, at.x += step.x, at.y += step.y) {
      const std::uint8_t* pixel =
          source.pixels + (at.y >> kPlaceBits) * source.stride + (at.x >> kPlaceBits);
      upper[i / 4] |= pair_at(pixel) << (16 * (i % 4));
      lower[i / 4] |= pair_at(pixel + source.stride) << (16 * (i % 4));
    }
    std::memcpy(&uppers[begin], upper.data(), sizeof upper);
    std::memcpy(&lowers[begin], lower.data(), sizeof lower);
  }
  while (begin < end) gather_at_edge(begin++);
  auto x = static_cast<std::uint32_t>(start.x);
  auto y = static_cast<std::uint32_t>(start.y);
  for (int i = 0; i < count; ++i) {
    const auto across = static_cast<std::uint16_t>(x >> (kPlaceBits - 8) & 255U);
    const auto down = static_cast<std::uint16_t>(y >> (kPlaceBits - 8) & 255U);
    const auto blended = [&](const Pair& pair) {
      return static_cast<std::uint16_t>(pair[0] * 256 + (pair[1] - pair[0]) * across);
    };
    const auto up = static_cast<std::uint16_t>(256 - down);
    out[i] = static_cast<std::uint8_t>((std::uint32_t{blended(uppers[i])} * up +
                                        std::uint32_t{blended(lowers[i])} * down + 32768) >>
                                       16U);
    x += static_cast<std::uint32_t>(step.x);
    y += static_cast<std::uint32_t>(step.y);
  }
}

/// Held within 0 .. last. NaN, from a point on the horizon, gives 0.
float held(double coordinate, int last) {
  return coordinate > 0 ? static_cast<float>(std::min<double>(coordinate, last)) : 0;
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
  const auto fixed = [](double value) { return std::llround(value * (1 << kPlaceBits)); };
  const Point origin = to_source({0.5, 0.5});
  const Point right = to_source({1.5, 0.5});
  const Point below = to_source({0.5, 1.5});
  const FixedPlace first{fixed(origin.x - 0.5), fixed(origin.y - 0.5)};
  const FixedPlace across{fixed(right.x - origin.x), fixed(right.y - origin.y)};
  const FixedPlace down{fixed(below.x - origin.x), fixed(below.y - origin.y)};
  result.reset(size);
  parallel_chunks(result.height(), 128, [&](std::size_t begin, std::size_t end) {
    for (auto row = static_cast<int>(begin); row < static_cast<int>(end); ++row) {
      for (int column = 0; column < size.width; column += kLongestRun) {
        sample_run(source,
                   {first.x + row * down.x + column * across.x,
                    first.y + row * down.y + column * across.y},
                   across, std::min(kLongestRun, size.width - column), result.row(row) + column);
      }
    }
  });
}

Homography about_middles(const Homography& map, Size from, Size to) {
  return Homography::shift(-from.width / 2.0, -from.height / 2.0)
      .then(map)
      .then(Homography::shift(to.width / 2.0, to.height / 2.0));
}

GrayImage reorient(GrayView source, unsigned orientation) {
  const bool transposed = (orientation & kTranspose) != 0;
  GrayImage result(transposed ? Size{source.height, source.width} : source.size());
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
  for (int y = 0; y < result.height(); ++y) {
    std::uint8_t* out = result.row(y);
    const std::uint8_t* in = origin + y * down;
    if (across == 1) {
      std::copy_n(in, width, out);
    } else if (across == -1) {
      std::reverse_copy(in + 1 - width, in + 1, out);
    } else {
      for (int x = 0; x < width; ++x) out[x] = in[x * across];
    }
  }
  return result;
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
