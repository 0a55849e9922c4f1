#include "track/dissolve.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "image/turned_box.h"

namespace haarvest {
namespace {

// These were set on generated dissolves of 8 to 60 frames, and on a face that turns away from a
// hand-held camera.

/// An object is still detected half way through a dissolve, so earlier sightings count too.
constexpr std::size_t kSightings = 4;
constexpr double kSecondsBetweenSightings = 0.39;
/// Unrelated textures reach about 0.2 at their best shift.
constexpr double kUnlike = 0.3;
constexpr int kObjectReach = 3;
constexpr int kSceneReach = 8;
/// Surroundings that are this alike so many frames apart keep still against the box.
constexpr double kStill = 0.85;
constexpr std::size_t kStillFrames = 3;
constexpr double kMostUndetectedSeconds = 1.6;

}  // namespace

Texture::Texture(GrayView frame, const Rect& part) {
  constexpr int kSamples = 3;  // On each side of a cell.
  constexpr int kWider = kSide + 2;
  constexpr int kWideGrid = kWider * kSamples;
  const auto sample = [](int start, std::int64_t length, int i, int end) {
    return std::clamp(start + static_cast<int>((2 * i + 1) * length / kWideGrid / 2), 0, end - 1);
  };
  std::array<int, kWideGrid> columns{};
  for (int x = 0; x < kWideGrid; ++x) columns[x] = sample(part.x, part.width, x, frame.width);
  std::array<std::array<int, kWider>, kWider> sums{};
  for (int y = 0; y < kWideGrid; ++y) {
    const std::uint8_t* row = frame.row(sample(part.y, part.height, y, frame.height));
    for (int x = 0; x < kWideGrid; ++x) sums[y / kSamples][x / kSamples] += row[columns[x]];
  }
  // Each cell's difference from its neighbours, squashed so that a few strong edges do not rule.
  constexpr float kStrongDifference = 4 * kSamples * kSamples * 3;
  for (int y = 0; y < kSide; ++y) {
    for (int x = 0; x < kSide; ++x) {
      const auto difference =
          static_cast<float>(4 * sums[y + 1][x + 1] - sums[y][x + 1] - sums[y + 2][x + 1] -
                             sums[y + 1][x] - sums[y + 1][x + 2]);
      cells_[y * kSide + x] = difference / (std::abs(difference) + kStrongDifference);
    }
  }
  const float length =
      std::sqrt(std::inner_product(cells_.begin(), cells_.end(), cells_.begin(), 1e-9F));
  for (float& cell : cells_) cell /= length;
}

double Texture::likeness(const Texture& other, int reach) const {
  float best = 0;
  for (int down = -reach; down <= reach; ++down) {
    for (int across = -reach; across <= reach; ++across) {
      std::array<float, kSide> sums{};
      for (int y = std::max(-down, 0); y < kSide - std::max(down, 0); ++y) {
        for (int x = std::max(-across, 0); x < kSide - std::max(across, 0); ++x)
          sums[x] += cells_[y * kSide + x] * other.cells_[(y + down) * kSide + x + across];
      }
      best = std::max(best, std::accumulate(sums.begin(), sums.end(), 0.0F));
    }
  }
  return best;
}

void DissolveWatch::note_detection(GrayView frame, const Rect& box, double seconds) {
  last_detected_ = seconds;
  surroundings_.clear();
  if (!sightings_.empty() && seconds - sightings_.back().seconds < kSecondsBetweenSightings) return;
  sightings_.push_back({seconds, Texture(frame, box), Texture(frame, frame.bounds())});
  if (sightings_.size() > kSightings) sightings_.pop_front();
}

bool DissolveWatch::has_dissolved(GrayView frame, const Rect& box, double seconds) {
  surroundings_.emplace_back(frame, with_margin(box, 0.5));
  if (surroundings_.size() <= kStillFrames) return false;
  const bool still = surroundings_.front().likeness(surroundings_.back(), 0) > kStill;
  surroundings_.pop_front();
  if (!still && seconds - last_detected_ < kMostUndetectedSeconds) return false;
  const Texture object(frame, box);
  const Texture scene(frame, frame.bounds());
  return std::any_of(sightings_.begin(), sightings_.end(), [&](const Sighting& sighting) {
    // The cheap tests come first.
    return sighting.scene.likeness(scene, 0) < kUnlike &&
           sighting.object.likeness(object, 0) < kUnlike &&
           sighting.object.likeness(object, kObjectReach) < kUnlike &&
           sighting.scene.likeness(scene, kSceneReach) < kUnlike;
  });
}

}  // namespace haarvest
