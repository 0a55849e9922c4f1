#include "track/follower.h"

#include <algorithm>
#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/video/tracking.hpp>
#if CV_VERSION_MAJOR >= 5
#include <opencv2/features.hpp>
#endif

#include "media/mats.h"

namespace haarvest {
namespace {

constexpr int kCorners = 40;
constexpr std::size_t kLeastCorners = 4;
constexpr int kProbation = 3;
/// Patches are shrunk by the whole factor that leaves the object at least this size.
constexpr double kSizeInPatch = 48;
constexpr int kFlowWindow = 11;
constexpr int kFlowLevels = 3;
/// In patch pixels: how far from its start a point may land when it is followed back.
constexpr float kMostRoundTrip = 1;
/// Patches are brought to this deviation, so that a change of light is no movement.
constexpr double kDeviation = 48;
/// The mean difference between a point's surroundings before and after, in gray levels.
constexpr float kMostMismatch = 24;
/// How far a point may stray from its place on the object, as a share of the object's size.
constexpr double kMostStray = 0.07;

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

}  // namespace

Pose Pose::of(const TurnedBox& turned) {
  const Point centre = centre_of(turned.box);
  return {{centre.x, centre.y},
          std::polar(std::sqrt(static_cast<double>(turned.box.area())), radians(turned.degrees)),
          static_cast<double>(turned.box.width) / turned.box.height};
}

TurnedBox Pose::box() const {
  const auto whole = [](double length) { return std::max(cvRound(length), 1); };
  const Size sides{whole(size() * std::sqrt(aspect)), whole(size() / std::sqrt(aspect))};
  return {box_round({centre.real(), centre.imag()}, sides), std::arg(axis) / radians(1)};
}

bool Pose::covers(Vector place, double margin) const {
  const Vector own = in_own(place);
  return std::abs(own.real()) <= std::sqrt(aspect) / 2 + margin &&
         std::abs(own.imag()) <= 0.5 / std::sqrt(aspect) + margin;
}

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
  if (region_.empty()) corners_.clear();
  patch_ = region_.empty() ? cv::Mat() : patch_of(frame);
}

cv::Mat Follower::patch_of(GrayView frame) const {
  cv::Mat patch;
  cv::resize(mat_of(frame.crop(region_)), patch,
             {region_.width / shrink_, region_.height / shrink_}, 0, 0, cv::INTER_AREA);
  cv::Scalar mean;
  cv::Scalar deviation;
  cv::meanStdDev(patch, mean, deviation);
  const double gain = std::min(kDeviation / (deviation[0] + 1e-9), 4.0);
  patch.convertTo(patch, CV_8U, gain, 128 - gain * mean[0]);
  return patch;
}

cv::Point2f Follower::in_patch(Vector place) const {
  return {static_cast<float>((place.real() - region_.x) / shrink_ - 0.5),
          static_cast<float>((place.imag() - region_.y) / shrink_ - 0.5)};
}

Vector Follower::in_frame(cv::Point2f point) const {
  return {(point.x + 0.5) * shrink_ + region_.x, (point.y + 0.5) * shrink_ + region_.y};
}

void Follower::add_corners(const Pose& pose, int probation) {
  if (patch_.empty()) return;
  const double spacing = std::max(pose.size() / shrink_ / 12, 2.0);
  // The ellipse in the box: its corners are mostly background.
  const TurnedBox turned = pose.box();
  const float share = 0.9F / static_cast<float>(shrink_);
  const cv::RotatedRect ellipse(in_patch(pose.centre),
                                cv::Size2f(cv::Size(turned.box.width, turned.box.height)) * share,
                                static_cast<float>(turned.degrees));
  cv::Mat free = cv::Mat::zeros(patch_.size(), CV_8U);
  cv::ellipse(free, ellipse, 255, cv::FILLED);
  for (const Corner& corner : corners_) {
    cv::circle(free, in_patch(corner.place), cvRound(spacing), 0, cv::FILLED);
  }
  const cv::Rect area = ellipse.boundingRect() & cv::Rect({}, patch_.size());
  if (area.empty()) return;
  std::vector<cv::Point2f> points;
  cv::goodFeaturesToTrack(patch_(area), points, kCorners - static_cast<int>(corners_.size()), 0.03,
                          spacing, free(area));
  for (const cv::Point2f point : points) {
    const Vector place = in_frame(point + cv::Point2f(area.tl()));
    corners_.push_back({pose.in_own(place), place, probation, probation == 0});
  }
}

void Follower::move_corners(GrayView frame, Vector expected_shift, const Gate& gate) {
  if (corners_.empty()) return;
  std::vector<cv::Point2f> from;
  std::vector<cv::Point2f> to;
  for (const Corner& corner : corners_) {
    from.push_back(in_patch(corner.place));
    to.push_back(in_patch(corner.place + expected_shift));
  }
  const cv::Point2f guess = to[0] - from[0];
  const auto flow = [](const cv::Mat& before, const cv::Mat& after, const auto& starts, auto& ends,
                       std::vector<std::uint8_t>& found, cv::OutputArray mismatch) {
    cv::calcOpticalFlowPyrLK(
        before, after, starts, ends, found, mismatch, {kFlowWindow, kFlowWindow}, kFlowLevels - 1,
        {cv::TermCriteria::COUNT | cv::TermCriteria::EPS, 20, 0.03}, cv::OPTFLOW_USE_INITIAL_FLOW);
  };
  const cv::Mat next = patch_of(frame);
  std::vector<std::uint8_t> found;
  std::vector<std::uint8_t> found_back;
  std::vector<float> mismatch;
  flow(patch_, next, from, to, found, mismatch);
  std::vector<cv::Point2f> back = to;
  for (cv::Point2f& point : back) point -= guess;
  flow(next, patch_, to, back, found_back, cv::noArray());

  std::vector<Corner> kept;
  for (std::size_t i = 0; i < corners_.size(); ++i) {
    const Vector place = in_frame(to[i]);
    if (found[i] == 0 || found_back[i] == 0 || mismatch[i] > kMostMismatch ||
        cv::norm(back[i] - from[i]) > kMostRoundTrip ||
        !gate(corners_[i].place, place - corners_[i].place)) {
      continue;
    }
    kept.emplace_back(corners_[i]).place = place;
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
