#include "refine/tree_heads.h"

#include <algorithm>

#include "image/subpixels.h"
#include "image/warp.h"

namespace haarvest::channels {

void validate(const TreeHeads& heads, int classes) {
  constexpr int kMostCuts = 16;
  validate("box_head", heads.box_head, 4, cut_value_count());
  validate("score_head", heads.score_head, 1, cut_value_count());
  validate("class_head", heads.class_head, classes, cut_value_count());
  check_range("the count of orientations", std::ssize(heads.orientations), 0, kMostCuts);
  for (const int orientation : heads.orientations) check_range("an orientation", orientation, 0, 7);
}

Rect refitted(BoxChange change, int unit, const Rect& box, Size picture, unsigned orientation) {
  if ((orientation & kTranspose) != 0) change = {change[1], change[0], change[3], change[2]};
  if ((orientation & kMirror) != 0) change = {-change[2], change[1], -change[0], change[3]};
  if ((orientation & kFlip) != 0) change = {change[0], -change[3], change[2], -change[1]};
  return intersect(changed(box, change, unit), to_subpixels({0, 0, picture.width, picture.height}));
}

Rect refitted(const Trees& box_head, std::span<const std::int8_t> values, const Rect& box,
              Size picture, unsigned orientation) {
  BoxChange change{};
  add_outputs(box_head, values, std::span(change));
  return refitted(change, kCutBoxUnit, box, picture, orientation);
}

bool refine(const TreeHeads& heads, const Octaves& picture, Proposal& proposal) {
  thread_local CutSampler sampler;
  if (!heads.class_head.empty()) proposal.class_scores.resize(heads.class_head.outputs);
  BoxVote vote;
  int scores = 0;
  int weights = 0;
  int cuts = 0;
  for (const int orientation : heads.orientations) {
    const auto values = sampler.cut(picture, proposal.box, orientation);
    const int score = total_of(heads.score_head, values, 0, heads.score_head.size());
    const bool first = cuts++ == 0;
    if (first && score < kHopeless) return false;
    scores += (first ? 1 : kLaterWeight) * score;
    weights += first ? 1 : kLaterWeight;
    if (!first) add_outputs(heads.class_head, values, std::span(proposal.class_scores));
    const Rect fitted = refitted(heads.box_head, values, proposal.box, picture.size(), orientation);
    if (fitted.empty()) return false;
    vote.add(fitted, first ? 1 : 2 * cuts);
    proposal.box = vote.mean();
    if (!first && scores < weights * kUnlikely) break;
  }
  for (int& score : proposal.class_scores) score /= std::max(cuts - 1, 1);
  // The sequence's total is half its log odds, and has half the unit, so it counts for a quarter.
  const int log_odds = scores / std::max(weights, 1);
  proposal.score += log_odds;
  return true;
}

}  // namespace haarvest::channels
