#include "track/path.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <tuple>

namespace haarvest {
namespace {

// In lengths, which are the longer side of the object's box.
constexpr double kBeyondEdge = 0.15;  ///< Where a drawn-out path ends.
constexpr double kMostUnseen = 1.4;   ///< The longest way from there to where it is seen.
constexpr double kClearWay = 0.3;     ///< The way that shows its direction.
constexpr double kMostHeldSeconds = 10;

/// The way from a point to just outside the frame, as a multiple of `velocity`.
double seconds_to_leave(const Waypoint& from, Vector velocity, Size frame) {
  const double margin = kBeyondEdge * length_of(from);
  const auto along = [&](double at, double speed, int end) {
    return speed == 0 ? HUGE_VAL : ((speed > 0 ? end + margin : -margin) - at) / speed;
  };
  return std::min(along(from.x, velocity.real(), frame.width),
                  along(from.y, velocity.imag(), frame.height));
}

bool is_near_edge(const Waypoint& point, Size frame) {
  return std::min({point.x, frame.width - point.x, point.y, frame.height - point.y}) <
         kMostUnseen * length_of(point);
}

/// Where the object left the frame, going forwards in time for a positive `most_seconds`, and
/// otherwise backwards. Unset if it would have been seen on the way.
std::optional<Waypoint> drawn_out(Waypoint from, Vector velocity, double most_seconds,
                                  const FrameContext& now) {
  const double direction = most_seconds < 0 ? -1 : 1;
  const double needed = seconds_to_leave(from, direction * velocity, now.frame.size());
  if (velocity == Vector() || needed <= 0 ||
      (needed - now.unsearched - now.step) * std::abs(velocity) > kMostUnseen * length_of(from))
    return std::nullopt;
  const double seconds = direction * std::min(needed, std::abs(most_seconds));
  from.x += seconds * velocity.real();
  from.y += seconds * velocity.imag();
  from.seconds += seconds;
  from.frame = std::max(from.frame + seconds / now.step, 0.0);
  return from;
}

}  // namespace

void Path::add(const Waypoint& point, const FrameContext& now) {
  if (!has_started_ && held_.empty()) start_ = now;
  last_ = held_.emplace_back(point);
}

void Path::end(Vector velocity, bool is_lost, const FrameContext& now) {
  // One that is lost on its way out may be a little way from the edge yet.
  const double most_seconds = is_lost ? HUGE_VAL : now.seconds - last_.seconds;
  Waypoint still = last_;
  if (!is_lost) std::tie(still.frame, still.seconds) = std::pair(now.number, now.seconds);
  held_.push_back(drawn_out(last_, velocity, most_seconds, now).value_or(still));
  held_.back().end = is_lost ? PathEnd::kLost : PathEnd::kVideoEnds;
  has_ended_ = true;
}

void Path::release(const FrameContext& now, std::vector<Waypoint>& out) {
  if (!has_started_) {
    const Waypoint& first = held_.front();
    const Vector way = place_of(last_) - place_of(first);
    if (std::abs(way) >= kClearWay * length_of(first)) {
      const Vector velocity = way / (last_.seconds - first.seconds);
      if (const auto entry = drawn_out(first, velocity, start_.shot_start - first.seconds, start_))
        out.push_back(*entry);
    } else if (!has_ended_ && start_.seconds > start_.shot_start &&
               is_near_edge(first, now.frame.size()) &&
               now.seconds - first.seconds < kMostHeldSeconds) {
      return;
    }
    has_started_ = true;
  }
  out.insert(out.end(), held_.begin(), held_.end());
  held_.clear();
}

}  // namespace haarvest
