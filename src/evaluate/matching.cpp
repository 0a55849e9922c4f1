#include "evaluate/matching.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "image/box_index.h"

namespace haarvest {
namespace {

double area_of(const ExactBox& box) { return box.width * box.height; }

double shared_area(const ExactBox& a, const ExactBox& b) {
  const double width = std::min(a.x + a.width, b.x + b.width) - std::max(a.x, b.x);
  const double height = std::min(a.y + a.height, b.y + b.height) - std::max(a.y, b.y);
  return width > 0 && height > 0 ? width * height : 0;
}

/// The whole pixels round a box, with all that lies outside any picture pressed to the edge.
Rect pixels_round(const ExactBox& box) {
  const auto edge = [](double at) { return static_cast<int>(std::clamp(at, 0.0, 1e7)); };
  return {edge(box.x), edge(box.y), edge(box.x + box.width) + 1 - edge(box.x),
          edge(box.y + box.height) + 1 - edge(box.y)};
}

/// Calls `visit` with each candidate and region that meet, and with the area that they share.
template <typename Visit>
void for_each_meeting(const std::vector<ExactBox>& candidates, const std::vector<ExactBox>& regions,
                      const Visit& visit) {
  if (regions.empty()) return;
  std::vector<Rect> boxes(regions.size());
  std::ranges::transform(regions, boxes.begin(), pixels_round);
  const Rect bounds = std::accumulate(boxes.begin(), boxes.end(), boxes.front(), enclosing);
  const BoxIndex index(boxes, bounds);
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    std::vector<std::size_t> near;
    index.near(intersect(pixels_round(candidates[i]), bounds), [&](std::size_t k) {
      if (shared_area(candidates[i], regions[k]) > 0) near.push_back(k);
    });
    for (const std::size_t k : std::set(near.begin(), near.end()))
      visit(i, k, shared_area(candidates[i], regions[k]));
  }
}

}  // namespace

ExactBox exact(const Rect& box) {
  return {1.0 * box.x, 1.0 * box.y, 1.0 * box.width, 1.0 * box.height};
}

BoxMatcher::BoxMatcher(const std::vector<ExactBox>& candidates,
                       const std::vector<ExactBox>& objects, const std::vector<ExactBox>& ignored)
    : object_count_(objects.size()), candidates_(candidates.size()) {
  for_each_meeting(candidates, objects, [&](std::size_t i, std::size_t k, double common) {
    candidates_[i].objects.push_back(
        {k, common / (area_of(candidates[i]) + area_of(objects[k]) - common)});
  });
  for_each_meeting(candidates, ignored, [&](std::size_t i, std::size_t /*region*/, double common) {
    double& inside = candidates_[i].inside_ignored;
    inside = std::max(inside, common / area_of(candidates[i]));
  });
}

std::vector<BoxMatcher::Match> BoxMatcher::match(double min_overlap, double min_inside) const {
  std::vector<Match> matches(candidates_.size());
  std::vector<bool> taken(object_count_);
  for (std::size_t i = 0; i < matches.size(); ++i) {
    if (candidates_[i].inside_ignored >= min_inside) matches[i].outcome = Outcome::kIgnored;
    double best = min_overlap;
    for (const Neighbour& neighbour : candidates_[i].objects) {
      // Of two equal overlaps the later wins, as in COCO's own code.
      if (taken[neighbour.object] || neighbour.overlap < best) continue;
      best = neighbour.overlap;
      matches[i] = {Outcome::kFound, neighbour.object};
    }
    if (matches[i].outcome == Outcome::kFound) taken[matches[i].object] = true;
  }
  return matches;
}

bool is_ignored(const Rect& box, const std::vector<Rect>& ignored, double min_overlap) {
  return std::any_of(ignored.begin(), ignored.end(), [&](const Rect& region) {
    return overlap(box, region) >= min_overlap || 2 * intersect(box, region).area() >= box.area();
  });
}

}  // namespace haarvest
