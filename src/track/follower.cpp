#include "track/follower.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <span>

#include "track/corners.h"

namespace haarvest {
namespace {

constexpr std::size_t kCorners = 40;
constexpr std::size_t kLeastCorners = 4;
constexpr int kProbation = 3;
/// Patches are shrunk by the whole factor that leaves the object at least this size.
constexpr double kSizeInPatch = 48;
/// In patch pixels: how far from its start a point may land when it is followed back.
constexpr double kMostRoundTrip = 1;
/// Patches are brought to this deviation, so that a change of light is no movement.
constexpr double kDeviation = 48;
constexpr double kMostGain = 4;
/// The mean difference between a point's surroundings before and after, in gray levels.
constexpr float kMostMismatch = 24;
/// How far a point may stray from its place on the object, as a share of the object's size.
constexpr double kMostStray = 0.07;
constexpr Vector kPixelMiddle{0.5, 0.5};

double median(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

Vector median(const std::vector<Vector>& vectors) {
  std::vector<double> xs;
  std::vector<double> ys;
  for (const Vector vector : vectors) {
    xs.push_back(vector.real());
    ys.push_back(vector.imag());
  }
  return {median(std::move(xs)), median(std::move(ys))};
}

/// Of squares with this side, which the picture's sides are multiples of.
GrayImage block_means(GrayView picture, int side) {
  GrayImage means({picture.width / side, picture.height / side});
  const float share = 1.0F / static_cast<float>(side * side);
  std::vector<std::uint32_t> columns(picture.width);
  for (int y = 0; y < means.height(); ++y) {
    std::fill(columns.begin(), columns.end(), 0);
    for (int i = 0; i < side; ++i) {
      const std::uint8_t* row = picture.row(y * side + i);
      std::transform(columns.begin(), columns.end(), row, columns.begin(), std::plus());
    }
    auto column = columns.begin();
    for (std::uint8_t& mean : std::span(means.row(y), means.width())) {
      const auto sum = static_cast<float>(std::accumulate(column, column + side, side * side / 2U));
      mean = static_cast<std::uint8_t>(sum * share);
      column += side;
    }
  }
  return means;
}

}  // namespace

void Follower::restart(GrayView frame, const Pose& pose) {
  corners_.clear();
  keep_patch(frame, pose);
  add_corners(pose, 0);
  originals_ = corners_.size();
}

bool Follower::advance(GrayView frame, Vector expected_shift, const Gate& gate, Pose& pose) {
  move_corners(frame, expected_shift, gate);
  Pose moved = pose;
  if (fit(moved)) {
    const double tolerance = std::max(kMostStray * moved.size(), 1.5);
    std::erase_if(corners_, [&](const Corner& corner) {
      return std::abs(corner.place - moved.in_frame(corner.own)) >
             (corner.probation > 0 ? tolerance / 2 : tolerance);
    });
  }
  if (!fit(moved)) {
    corners_.clear();
    return false;
  }
  pose = moved;
  for (Corner& corner : corners_) corner.probation = std::max(corner.probation - 1, 0);
  keep_patch(frame, pose);
  if (corners_.size() < 3 * kCorners / 4) add_corners(pose, kProbation);
  return true;
}

bool Follower::runs_short() const {
  const auto left = static_cast<std::size_t>(std::count_if(
      corners_.begin(), corners_.end(), [](const Corner& corner) { return corner.original; }));
  return left < std::max(originals_ / 2, kLeastCorners);
}

void Follower::keep_patch(GrayView frame, const Pose& pose) {
  shrink_ = std::max(static_cast<int>(pose.size() / kSizeInPatch), 1);
  const int margin = std::max(static_cast<int>(0.6 * pose.size()), 3 * kFlowWindow);
  const Rect box = pose.box().bounds();
  region_ = intersect(frame.bounds(), {box.x - margin, box.y - margin, box.width + 2 * margin,
                                       box.height + 2 * margin});
  region_.width -= region_.width % shrink_;
  region_.height -= region_.height % shrink_;
  region_.empty() ? corners_.clear() : take_patch(frame, patch_);
}

void Follower::take_patch(GrayView frame, FlowPyramid& patch) const {
  GrayView pixels = frame.crop(region_);
  GrayImage shrunk;
  if (shrink_ > 1) {
    shrunk = block_means(pixels, shrink_);
    pixels = shrunk;
  }
  double sum = 0;
  double squares = 0;
  for (int y = 0; y < pixels.height; ++y) {
    std::uint32_t row_sum = 0;  // A patch is far too narrow for these to wrap round.
    std::uint32_t row_squares = 0;
    for (const std::uint32_t gray : std::span(pixels.row(y), pixels.width)) {
      row_sum += gray;
      row_squares += gray * gray;
    }
    sum += row_sum;
    squares += row_squares;
  }
  const auto area = static_cast<double>(pixels.size().area());
  const double mean = sum / area;
  const double deviation = std::sqrt(std::max(squares / area - mean * mean, 0.0));
  const double gain = kDeviation / std::max(deviation, kDeviation / kMostGain);
  patch.assign(pixels, static_cast<float>(gain), static_cast<float>(128 - gain * mean));
}

Vector Follower::in_patch(Vector place) const {
  return (place - Vector(region_.x, region_.y)) / static_cast<double>(shrink_) - kPixelMiddle;
}

Vector Follower::in_frame(Vector point) const {
  return (point + kPixelMiddle) * static_cast<double>(shrink_) + Vector(region_.x, region_.y);
}

void Follower::add_corners(const Pose& pose, int probation) {
  const Rect box = intersect(pose.box().bounds(), region_);
  const Rect area{(box.x - region_.x) / shrink_, (box.y - region_.y) / shrink_, box.width / shrink_,
                  box.height / shrink_};
  if (area.empty()) return;
  const CornerOptions options{.most = kCorners - corners_.size(),
                              .spacing = std::max(pose.size() / shrink_ / 12, 2.0)};
  const auto is_free = [&](Vector point) {
    // The ellipse in the box: its corners are mostly background.
    constexpr double kRadius = 0.45;
    const Vector own = pose.in_own(in_frame(point));
    return own.real() * own.real() / pose.aspect + own.imag() * own.imag() * pose.aspect <=
               kRadius * kRadius &&
           std::none_of(corners_.begin(), corners_.end(), [&](const Corner& corner) {
             return std::norm(in_patch(corner.place) - point) <= options.spacing * options.spacing;
           });
  };
  for (const Vector point : find_corners(patch_.levels[0], area, options, is_free)) {
    const Vector place = in_frame(point);
    corners_.push_back({pose.in_own(place), place, probation, probation == 0});
  }
}

void Follower::move_corners(GrayView frame, Vector expected_shift, const Gate& gate) {
  if (corners_.empty()) return;
  // The next patch lies where the object is expected, so that a fast one stays inside it.
  const auto moved = [](int start, double shift, int room) {
    return static_cast<int>(std::clamp(start + shift, 0.0, static_cast<double>(room)));
  };
  const Rect before = region_;
  region_.x = moved(before.x, expected_shift.real(), frame.width - before.width);
  region_.y = moved(before.y, expected_shift.imag(), frame.height - before.height);
  const Vector patch_shift(region_.x - before.x, region_.y - before.y);
  take_patch(frame, next_patch_);
  const Vector guess = (expected_shift - patch_shift) / static_cast<double>(shrink_);
  std::vector<Corner> kept;
  for (const Corner& corner : corners_) {
    const Vector from = in_patch(corner.place + patch_shift);
    const std::optional<FollowedPoint> to = follow_point(patch_, next_patch_, from, from + guess);
    if (!to || to->mismatch > kMostMismatch) continue;
    const std::optional<FollowedPoint> back =
        follow_point(next_patch_, patch_, to->place, to->place - guess);
    const Vector place = in_frame(to->place);
    if (back && std::abs(back->place - from) <= kMostRoundTrip &&
        gate(corner.place, place - corner.place))
      kept.emplace_back(corner).place = place;
  }
  corners_ = std::move(kept);
}

/// The similarity that takes the points' own places to where they are, by medians: of each pair's
/// turn and growth, and then of each point's shift.
bool Follower::fit(Pose& pose) const {
  constexpr double kLeastBaseline = 0.3;
  constexpr std::size_t kLeastPairs = 15;
  std::vector<Corner> voters = corners_;
  std::erase_if(voters, [](const Corner& corner) { return corner.probation > 0; });
  if (voters.size() < kLeastCorners) return false;

  std::vector<Vector> changes;
  for (std::size_t i = 0; i < voters.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const Vector baseline = voters[i].own - voters[j].own;
      if (std::abs(baseline) < kLeastBaseline) continue;
      changes.push_back((voters[i].place - voters[j].place) / (baseline * pose.axis));
    }
  }
  if (changes.size() >= kLeastPairs) {
    const Vector change = median(changes);
    if (std::abs(change - 1.0) > 0.3) return false;
    pose.axis *= change;
  }
  std::vector<Vector> centres;
  centres.reserve(voters.size());
  for (const Corner& corner : voters) centres.push_back(corner.place - pose.axis * corner.own);
  pose.centre = median(centres);
  return true;
}

}  // namespace haarvest
