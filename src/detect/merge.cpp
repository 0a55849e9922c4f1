#include "detect/merge.h"

#include <algorithm>
#include <cmath>

#include "image/box_index.h"
#include "image/subpixels.h"
#include "image/turned_box.h"

namespace haarvest {
namespace {

/// Two models' boxes are one object from this intersection over union. One that merely lies inside
/// the other, as an eye does in a face, is another object.
constexpr double kSameInTwoViews = 0.3;
/// Beyond this many degrees from its best angle, a model's answer says nothing of the angle.
constexpr double kNearAngle = 31;

bool is_nested(const Rect& a, const Rect& b) {
  return 100 * intersect(a, b).area() >= kNested * std::min(a.area(), b.area());
}

double common_area(const Detection& a, const Detection& b) {
  return common_area(TurnedBox{a.box, a.angle}, TurnedBox{b.box, b.angle});
}

bool is_same_object(const Detection& a, const Detection& b) {
  const double common = common_area(a, b);
  return common >= kSameInTwoViews * (static_cast<double>(a.box.area() + b.box.area()) - common);
}

/// Sorts the proposals, and gives each one's leader. `meet` is told of each with a leader near it.
template <typename Meet>
std::vector<std::size_t> sort_and_lead(std::vector<Proposal>& proposals, int suppression,
                                       const Meet& meet) {
  if (proposals.empty()) return {};
  std::stable_sort(proposals.begin(), proposals.end(), is_better);
  const std::vector<Rect> boxes = boxes_of(proposals);
  const int side = std::max({2 * boxes.front().width, 2 * boxes.front().height, 64 * kSubpixels});
  return leaders_of(boxes, {side, side}, Contact::kAnywhere,
                    [&](std::size_t leader, std::size_t i) {
                      meet(leader, i);
                      return overlaps_by(boxes[leader], boxes[i], suppression);
                    });
}

}  // namespace

std::vector<Proposal> suppress(std::vector<Proposal> proposals, int suppression) {
  const std::vector<std::size_t> leaders = sort_and_lead(proposals, suppression, [](auto...) {});
  std::vector<Proposal> kept;
  for (std::size_t i = 0; i < leaders.size(); ++i) {
    if (leaders[i] == i) kept.push_back(std::move(proposals[i]));
  }
  return kept;
}

std::vector<Proposal> merge(std::vector<Proposal> proposals, int suppression) {
  std::vector<bool> nested(proposals.size());
  const std::vector<std::size_t> leaders =
      sort_and_lead(proposals, suppression, [&](std::size_t leader, std::size_t i) {
        nested[i] = nested[i] || is_nested(proposals[leader].box, proposals[i].box);
      });
  const std::vector<Rect> boxes = boxes_of(proposals);
  std::vector<BoxVote> votes(boxes.size());
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    Proposal& leader = proposals[leaders[i]];
    if (leaders[i] == i) {
      votes[i].add(boxes[i], kVotingReach);
      leader.score -= nested[i] ? kNestedDoubt : 0;
    } else if (overlaps_by(leader.box, boxes[i], kVoting)) {
      const auto behind = static_cast<int>(leader.score - proposals[i].score);
      votes[leaders[i]].add(boxes[i], std::max(kVotingReach - behind, 0));
      leader.windows += proposals[i].windows;
    }
  }
  std::vector<Proposal> kept;
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    if (leaders[i] == i) kept.emplace_back(std::move(proposals[i])).box = votes[i].mean();
  }
  return kept;
}

std::vector<Detection> merge_views(std::vector<Detection> found, std::span<const Cascade> models) {
  if (found.empty()) return found;
  const auto rank = [&](const Detection& detection) {
    const Cascade& model = models[detection.model];
    const float usual = model.gives_confidences() ? 0.5F : kDefaultMinScore;
    return detection.score / (model->min_score > 0 ? model->min_score : usual);
  };
  const auto class_of = [&](const Detection& detection) -> std::string_view {
    const std::vector<std::string>& classes = models[detection.model]->classes;
    if (classes.empty()) return {};
    return classes[detection.class_index];
  };
  std::stable_sort(found.begin(), found.end(),
                   [&](const Detection& a, const Detection& b) { return rank(a) > rank(b); });
  std::vector<Rect> bounds(found.size());
  std::transform(found.begin(), found.end(), bounds.begin(),
                 [](const Detection& d) { return TurnedBox{d.box, d.angle}.bounds(); });
  const int cell = 2 * std::max(found.back().box.width, found.back().box.height);
  const std::vector<std::size_t> leaders =
      leaders_of(bounds, {cell, cell}, Contact::kAnywhere, [&](std::size_t leader, std::size_t i) {
        const Detection& a = found[leader];
        const Detection& b = found[i];
        return class_of(a) == class_of(b) &&
               (is_same_object(a, b) ||
                (a.model == b.model && hides(common_area(a, b), a.box, b.box)));
      });
  std::vector<double> weights(found.size());
  std::vector<double> turns(found.size());  // From the leader's angle, times the weights.
  for (std::size_t i = 0; i < found.size(); ++i) {
    const Detection& leader = found[leaders[i]];
    const double turn = wrapped(found[i].angle - leader.angle);
    if (found[i].model != leader.model || std::abs(turn) >= kNearAngle ||
        !is_same_object(leader, found[i]))
      continue;
    weights[leaders[i]] += found[i].score;
    turns[leaders[i]] += found[i].score * turn;
  }
  std::vector<Detection> kept;
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (leaders[i] != i) continue;
    kept.push_back(found[i]);
    if (weights[i] > 0) kept.back().angle = reported(found[i].angle + turns[i] / weights[i]);
  }
  return kept;
}

}  // namespace haarvest
