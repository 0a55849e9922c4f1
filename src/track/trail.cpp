#include "track/trail.h"

#include <algorithm>
#include <cmath>

#include "image/turned_box.h"

namespace haarvest {
namespace {

/// Frames for which an object is followed each way from a detection: the least, and what each
/// detection over the model's own threshold adds.
constexpr int kLeastFollowed = 4;
constexpr int kFollowedPerSureDetection = 4;
/// Frames for which a region stays, each way, after its object could be followed no further.
constexpr int kHeld = 4;
/// An object with so many sure detections is awaited for so many frames, within so many of its
/// sizes.
constexpr int kLeastSightsToAwait = 5;
constexpr int kMostAway = 300;
constexpr double kReturnMargin = 1.5;
/// Boxes that overlap so much are on one object.
constexpr double kSameObject = 0.3;

Rect between(const Rect& from, const Rect& to, double share) {
  const auto mix = [&](int a, int b) {
    return static_cast<int>(std::lround(std::lerp(a, b, share)));
  };
  return {mix(from.x, to.x), mix(from.y, to.y), mix(from.width, to.width),
          mix(from.height, to.height)};
}

/// Adds the frames between two boxes. The object need not have moved evenly between them.
void fill_gap(const Boxes::value_type& from, const Boxes::value_type& to, Boxes& boxes) {
  const int gap = to.first - from.first;
  const auto at = [&](int step) {
    return between(from.second, to.second, std::clamp(1.0 * step / gap, 0.0, 1.0));
  };
  for (int step = 1; step < gap; ++step)
    boxes[from.first + step] = enclosing(at(step - kHeld), at(step + kHeld));
}

void fill_gaps(Boxes& boxes) {
  for (auto from = boxes.begin(), to = std::next(from); to != boxes.end(); from = to++)
    fill_gap(*from, *to, boxes);
}

/// Covers the object whether it stopped or went on as it was going. The boxes have no gaps.
void draw_out(Boxes& boxes, int end, int direction) {
  const Rect last = boxes.at(end);
  const int span = std::min(static_cast<int>(boxes.size()) - 1, kHeld);
  const Point from = centre_of(boxes.at(end - direction * span));
  const Point to = centre_of(last);
  for (int step = 1; step <= kHeld; ++step) {
    const double share = 1 + 1.0 * step / std::max(span, 1);
    const Point ahead{std::lerp(from.x, to.x, share), std::lerp(from.y, to.y, share)};
    boxes[end + direction * step] = enclosing(last, box_round(ahead, last.size()));
  }
}

}  // namespace

Boxes Trail::covered() const {
  Boxes all = boxes;
  fill_gaps(all);
  draw_out(all, all.begin()->first, -1);
  draw_out(all, all.rbegin()->first, 1);
  const int reach =
      std::min(kLeastFollowed + kFollowedPerSureDetection * sure_detections, kMostFollowed);
  Boxes kept;
  for (const auto& [frame, box] : all) {
    const auto nearest = detected.lower_bound(frame - reach);
    if (nearest == detected.end() || *nearest > frame + reach) continue;
    // With its neighbours, so that one misplaced box bares nothing.
    Rect& region = kept[frame] = box;
    for (const int beside : {frame - 1, frame + 1}) {
      if (all.contains(beside)) region = enclosing(region, all[beside]);
    }
  }
  return kept;
}

std::vector<Boxes> ways_while_away(const Sights& sights) {
  const auto in_frames = [&](int first, int last) {
    return std::pair{sights.lower_bound(first), sights.upper_bound(last)};
  };
  std::vector<Boxes> ways;
  for (const auto& last : sights) {
    const Rect around = with_margin(last.second, kReturnMargin);
    const auto is_near = [&](const auto& sight) {
      const std::int64_t area = sight.second.area();
      return 2 * intersect(around, sight.second).area() > area && 4 * area > last.second.area();
    };
    const auto is_return = [&](const auto& sight) {
      const auto is_that_neighbour = [&](const auto& other) {
        return overlap(other.second, last.second) < kSameObject &&
               overlap(other.second, sight.second) > overlap(last.second, sight.second);
      };
      if (!is_near(sight)) return false;
      const auto [first, end] = in_frames(last.first - kHeld, last.first);
      return std::none_of(first, end, is_that_neighbour);
    };
    const auto [later, latest] = in_frames(last.first + 1, last.first + kMostAway);
    const auto next = std::find_if(later, latest, is_return);
    if (next == latest || next->first == last.first + 1) continue;
    const auto [earliest, end] = in_frames(last.first - kLeastPatience, last.first);
    if (std::count_if(earliest, end, is_near) >= kLeastSightsToAwait)
      fill_gap(last, *next, ways.emplace_back());
  }
  return ways;
}

}  // namespace haarvest
