#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <vector>

#include "base/random.h"
#include "image/pixel.h"
#include "synthetic/synthetic.h"

namespace synthetic {
namespace {

using namespace haarvest;
using Colour = std::array<double, 3>;

constexpr Colour kWhite{235, 235, 235};
constexpr Colour kRed{205, 35, 40};
constexpr std::array<const char*, 3> kNames{"stop", "ahead", "light"};
constexpr std::array<double, 3> kAspects{1, 1, 0.4};

/// Of a point in the object's box, which runs from -1 to 1 each way. Unset outside the object.
std::optional<Colour> colour_at(std::size_t kind, double u, double v) {
  if (kind == 2) {
    constexpr std::array<Colour, 3> kLamps{kRed, {240, 190, 40}, {40, 200, 110}};
    const int lamp = std::clamp(static_cast<int>((v + 0.93) / 0.62), 0, 2);
    return std::hypot(0.4 * u, v - 0.62 * (lamp - 1)) < 0.25 ? kLamps[lamp] : Colour{35, 35, 40};
  }
  if (std::hypot(u, v) > 1) return std::nullopt;
  if (kind == 0) return std::abs(u) < 0.7 && std::abs(v) < 0.2 ? kWhite : kRed;
  const bool arrow = v < 0 ? std::abs(u) < (v + 0.7) * 0.7 : v < 0.65 && std::abs(u) < 0.17;
  return arrow ? kWhite : Colour{30, 80, 200};
}

/// Each gray level gets a tint of its own, and so does each shape.
std::vector<std::uint8_t> tinted(const GrayImage& gray, Random& random) {
  std::array<std::array<std::uint8_t, 3>, 256> palette{};
  for (int part = 0; part < 3; ++part) {
    const double phase = random.within(3.2);
    const double frequency = random.between(0.02, 0.07);
    for (int level = 0; level < 256; ++level) {
      palette[level][part] =
          to_byte(static_cast<float>(level + 45 * std::sin(phase + frequency * level)));
    }
  }
  std::vector<std::uint8_t> rgb;
  for (std::int64_t i = 0; i < gray.size().area(); ++i) {
    rgb.insert(rgb.end(), palette[gray.row(0)[i]].begin(), palette[gray.row(0)[i]].end());
  }
  return rgb;
}

void draw(std::size_t kind, const Rect& box, double light, int width,
          std::vector<std::uint8_t>& rgb) {
  for (int y = 0; y < 2 * box.height; ++y) {
    for (int x = 0; x < 2 * box.width; ++x) {
      const auto colour = colour_at(kind, (x + 0.5) / box.width - 1, (y + 0.5) / box.height - 1);
      if (!colour) continue;
      std::uint8_t* pixel =
          &rgb[3 * static_cast<std::size_t>((box.y + y / 2) * width + box.x + x / 2)];
      // Each of a pixel's four samples is laid over the last, which smooths the edges.
      for (int part = 0; part < 3; ++part) {
        pixel[part] =
            to_byte(static_cast<float>(0.55 * pixel[part] + 0.45 * light * (*colour)[part]));
      }
    }
  }
}

}  // namespace

Scene street(Size size, int least, std::uint64_t seed) {
  Random random(~seed);
  std::vector<std::uint8_t> rgb = tinted(clutter(size, seed), random);
  std::vector<Rect> boxes;
  std::vector<std::size_t> kinds;
  for (int attempt = 0; attempt < 3; ++attempt) {
    const std::size_t kind = random.below(kNames.size());
    const auto height = static_cast<int>(least * std::pow(3, random.unit()));
    const auto width = static_cast<int>(height * kAspects[kind] * random.between(0.85, 1.05));
    const Rect box{random.below(size.width - width), random.below(size.height - height), width,
                   height};
    if (std::any_of(boxes.begin(), boxes.end(),
                    [&](const Rect& other) { return overlap(box, other) > 0; }))
      continue;
    draw(kind, box, random.between(0.7, 1.1), size.width, rgb);
    boxes.push_back(box);
    kinds.push_back(kind);
  }
  Scene scene = Scene::of(
      to_picture(rgb.data(), size, std::ptrdiff_t{3} * size.width, ChannelOrder::kRgb), boxes);
  for (std::size_t i = 0; i < kinds.size(); ++i) scene.annotations[i].name = kNames[kinds[i]];
  return scene;
}

Picture at_dusk(Picture picture, std::uint64_t seed) {
  Random random(seed);
  const double dark = random.between(0.35, 1);
  const auto fade = [&](GrayImage& plane, double shift, double lost_contrast, double grain) {
    for (std::int64_t i = 0; i < plane.size().area(); ++i) {
      std::uint8_t& pixel = plane.row(0)[i];
      const double change = shift - lost_contrast * (pixel - 128) + grain * random.bell();
      pixel = to_byte(static_cast<float>(pixel + dark * change));
    }
  };
  fade(picture, -65, 0.6, 8);
  fade(picture.cb, 16, 0.65, 3);
  fade(picture.cr, -7, 0.65, 3);
  return picture;
}

}  // namespace synthetic
