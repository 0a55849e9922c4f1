#include "train/channels/augment.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "image/subpixels.h"

namespace haarvest::channels {
namespace {

int in_256ths(double value) { return static_cast<int>(std::lround(256 * value)); }

// Standard deviations at a strength of 1. Half as much, or twice, made no difference on held-out
// pictures, which were taken in the same light as the rest; the world's light varies more.
constexpr double kLogGain = 0.12;
constexpr double kBend = 0.24;
constexpr double kLift = 6;
constexpr double kLogSaturation = 0.16;
constexpr double kTint = 2.5;
/// The share of samples that lose their colour, so that a model can bear a gray picture.
constexpr double kGrayShare = 0.05;
/// Degrees from a quarter turn within which a box stays true, whatever its object's outline.
constexpr double kSlightTurn = 6;
constexpr double kStretch = 1.03;

/// As sample_grid does for an upright picture.
void sample_turned(const Octaves& picture, const Homography& to_picture, const Grid& grid,
                   CellPixels& pixels) {
  thread_local GrayImage warped;
  pixels.reset(grid.cells);
  const auto subpixels = [](std::int64_t units) {
    return static_cast<double>(units) * kSubpixels / kGridUnit;
  };
  for (const Plane plane : {kLuma, kBlue, kRed}) {
    if (plane != kLuma && !picture.has_colour()) return pixels.make_neutral();
    const int per_cell = plane == kLuma ? 2 : 1;
    const double margin = plane == kLuma ? CellPixels::kLumaMargin : 0;
    const auto& [source, halvings] =
        picture.octave(plane, halvings_for((grid.cell_width + grid.cell_height) / 2 / per_cell));
    const double shrink = std::ldexp(1.0 / kSubpixels, -halvings);
    warp_affine(source,
                Homography::shift(-margin, -margin)
                    .then(Homography::scale(subpixels(grid.cell_width) / per_cell,
                                            subpixels(grid.cell_height) / per_cell))
                    .then(Homography::shift(subpixels(grid.x), subpixels(grid.y)))
                    .then(to_picture)
                    .then(Homography::scale(shrink, shrink)),
                pixels.size(plane), warped);
    std::copy_n(warped.row(0), warped.size().area(), pixels.row(plane, 0));
  }
}

}  // namespace

Relighting::Relighting(double strength, Random& random)
    : gain_(in_256ths(std::exp(strength * kLogGain * random.bell()))),
      bend_(in_256ths(std::clamp(strength * kBend * random.bell(), -1.0, 1.0))),
      lift_(in_256ths(strength * kLift * random.bell())),
      saturation_(in_256ths(std::exp(strength * kLogSaturation * random.bell())) * gain_ / 256) {
  for (const Plane plane : {kBlue, kRed})
    tint_[plane] = in_256ths(strength * kTint * random.bell());
  if (random.chance(kGrayShare * std::min(strength, 1.0)))
    saturation_ = tint_[kBlue] = tint_[kRed] = 0;
}

void Relighting::apply(Plane plane, std::uint8_t* pixels, std::size_t count) const {
  // In 16 bits throughout, so that it vectorises. A level is first in 64ths and then in 8ths.
  using Short = std::int16_t;
  const bool luma = plane == kLuma;
  const auto gain = static_cast<Short>(32 * std::min(luma ? gain_ : saturation_, 1023));
  const auto bend = static_cast<Short>(luma ? 64 * bend_ : 0);
  const auto offset =
      static_cast<Short>(5 + (luma ? lift_ : 128 * (256 - saturation_) + tint_[plane]) / 32);
  const auto high_half = [](Short a, Short b) { return static_cast<Short>(a * b >> 16); };
  for (std::uint8_t& level : std::span(pixels, count)) {
    const auto bow = static_cast<Short>(level * (255 - level));
    const auto bent = static_cast<Short>(64 * level + high_half(bow, bend));
    const auto lit = static_cast<Short>(high_half(bent, gain) + offset);
    level = static_cast<std::uint8_t>(std::clamp<Short>(static_cast<Short>(lit >> 3), 0, 255));
  }
}

Turn::Turn(Point centre, bool mirrored, double degrees, double stretch)
    : from_picture_(Homography::shift(-centre.x, -centre.y)
                        .then(Homography::scale(mirrored ? -stretch : stretch, 1 / stretch))
                        .then(Homography::turn(radians(degrees)))),
      to_picture_(from_picture_.inverse()) {}

Rect Turn::of(const Rect& box, const Outline& outline) const {
  Point low{HUGE_VAL, HUGE_VAL};
  Point high{-HUGE_VAL, -HUGE_VAL};
  for (const Point& point : outline) {
    const Point at = from_picture_(
        {box.x + (point.x + 1) / 2 * box.width, box.y + (point.y + 1) / 2 * box.height});
    low = {std::min(low.x, at.x), std::min(low.y, at.y)};
    high = {std::max(high.x, at.x), std::max(high.y, at.y)};
  }
  const auto whole = [](double value) { return static_cast<int>(std::lround(value)); };
  return {whole(low.x), whole(low.y), std::max(whole(high.x - low.x), 1),
          std::max(whole(high.y - low.y), 1)};
}

std::vector<int> Augmentation::orientations() const {
  std::vector<int> all{0};
  if (rotation >= 90) all.insert(all.end(), {kTranspose | kFlip, kTranspose | kMirror});
  if (rotation >= 180) all.push_back(kMirror | kFlip);
  if (!mirror) return all;
  std::vector<int> both;
  for (const int turn : all) both.insert(both.end(), {turn, turn ^ static_cast<int>(kMirror)});
  return both;
}

Turn draw_turn(Point centre, const Augmentation& augmentation, bool keep_box, Random& random) {
  const double limit = augmentation.rotation;
  // Small turns are the likelier, unless the object has no upright at all.
  double degrees = random.within(limit) * (augmentation.is_nearly_upright() ? random.unit() : 1);
  if (keep_box) {
    degrees = std::clamp(
        90 * std::round(degrees / 90) + random.within(std::min(limit, kSlightTurn)) * random.unit(),
        -limit - kSlightTurn, limit + kSlightTurn);
  }
  const bool mirrored = augmentation.mirror && random.chance(0.5);
  return {centre, mirrored, degrees, limit > 0 ? random.ratio(kStretch) : 1};
}

void render(const Octaves& picture, const Turn& turn, const Grid& grid, double light,
            Random& random, CellPixels& pixels) {
  sample_turned(picture, turn.to_picture(), grid, pixels);
  const Relighting relighting(light, random);
  for (const Plane plane : {kLuma, kBlue, kRed}) {
    if (plane != kLuma && !picture.has_colour()) break;
    relighting.apply(plane, pixels.row(plane, 0),
                     static_cast<std::size_t>(pixels.size(plane).area()));
  }
}

}  // namespace haarvest::channels
