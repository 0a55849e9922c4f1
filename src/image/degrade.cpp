#include "image/degrade.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "image/pixel.h"

namespace haarvest {
namespace {

/// Mixes `side` of each neighbour into each value, along both axes.
void blur(std::vector<float>& values, Size size, float side) {
  std::vector<float> across(values.size());
  const std::size_t width = size.width;
  for (std::size_t first = 0; first < values.size(); first += width) {
    const float* row = &values[first];
    for (std::size_t x = 0; x < width; ++x) {
      across[first + x] = (1 - 2 * side) * row[x] +
                          side * (row[x > 0 ? x - 1 : 0] + row[std::min(x + 1, width - 1)]);
    }
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    const float above = across[i >= width ? i - width : i];
    const float below = across[i + width < values.size() ? i + width : i];
    values[i] = (1 - 2 * side) * across[i] + side * (above + below);
  }
}

/// A gamma curve, as straight pieces between a few exact points.
std::array<float, 256> tone_curve(double gamma) {
  constexpr int kPiece = 15;
  std::array<float, 256> curve{};
  for (int start = 0; start < 255; start += kPiece) {
    const auto end = static_cast<float>(255 * std::pow((start + kPiece) / 255.0, gamma));
    for (int i = 1; i <= kPiece; ++i) {
      curve[start + i] = curve[start] + (end - curve[start]) * static_cast<float>(i) / kPiece;
    }
  }
  return curve;
}

}  // namespace

void degrade(GrayImage& picture, double strength, Random& random) {
  if (strength <= 0) return;
  const std::array<float, 256> curve = tone_curve(random.ratio(1 + 0.6 * strength));
  const auto contrast = static_cast<float>(1 - std::min(0.4 * strength, 0.7) * random.unit());
  const auto lift = static_cast<float>(255 * (1 - contrast) * random.unit());
  const double shading = random.chance(0.5) ? 0.6 * strength : 0;
  const auto slope_x = static_cast<float>(random.within(shading) / picture.width());
  const auto slope_y = static_cast<float>(random.within(shading / 2) / picture.height());

  std::vector<float> values(static_cast<std::size_t>(picture.size().area()));
  auto value = values.begin();
  for (int y = 0; y < picture.height(); ++y) {
    const float row_gain = 1 + slope_y * static_cast<float>(y - picture.height() / 2.0) -
                           slope_x * static_cast<float>(picture.width()) / 2;
    for (int x = 0; x < picture.width(); ++x) {
      const float gain = row_gain + slope_x * static_cast<float>(x);
      *value++ = curve[picture.row(y)[x]] * gain * contrast + lift;
    }
  }
  if (random.chance(0.3)) {
    blur(values, picture.size(),
         static_cast<float>(std::min(0.28 * strength, 0.33) * random.unit()));
  }
  if (random.chance(0.4)) {
    const double noise = 7 * strength * contrast * random.unit();
    for (float& v : values) v += static_cast<float>(noise * random.bell());
  }
  std::transform(values.begin(), values.end(), picture.row(0), to_byte);
}

}  // namespace haarvest
