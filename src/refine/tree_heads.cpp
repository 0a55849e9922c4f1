#include "refine/tree_heads.h"

#include <algorithm>

#include "base/parallel.h"
#include "channels/sample_batch.h"
#include "image/subpixels.h"
#include "image/warp.h"

namespace haarvest::channels {
namespace {

/// What the cuts so far have said of a proposal. Its box is empty once it is dropped.
struct Refinement {
  Proposal* proposal;
  BoxVote vote;
  int scores = 0;
  int weights = 0;
  int cuts = 0;

  bool is_over() const {
    return proposal->box.empty() || (cuts > 1 && scores < weights * kUnlikely);
  }
};

/// For a batch that has had equally many cuts.
void cut_again(const TreeHeads& heads, const Octaves& picture, unsigned orientation,
               std::span<Refinement* const> some) {
  thread_local CutSampler sampler;
  thread_local SampleBatch batch;
  batch.assign(static_cast<int>(some.size()),
               [&](int i) { return sampler.cut(picture, some[i]->proposal->box, orientation); });
  const bool first = some.front()->cuts == 0;
  const auto hear = [&](const Trees& head, const auto& take) {
    const std::span<const int> outputs = batch.outputs_of(head);
    const std::size_t width = outputs.size() / some.size();
    for (std::size_t i = 0; i < some.size(); ++i) take(*some[i], outputs.subspan(i * width, width));
  };
  hear(heads.score_head, [&](Refinement& own, std::span<const int> outputs) {
    const int weight = first ? 1 : kLaterWeight;
    ++own.cuts;
    own.weights += weight;
    for (const int score : outputs) own.scores += weight * score;
  });
  if (!first) {
    hear(heads.class_head, [](Refinement& own, std::span<const int> outputs) {
      for (std::size_t k = 0; k < outputs.size(); ++k) own.proposal->class_scores[k] += outputs[k];
    });
  }
  hear(heads.box_head, [&](Refinement& own, std::span<const int> outputs) {
    BoxChange change{};
    std::copy(outputs.begin(), outputs.end(), change.begin());
    Rect& box = own.proposal->box;
    box = first && own.scores < kHopeless
              ? Rect()
              : refitted(change, kCutBoxUnit, box, picture.size(), orientation);
    if (box.empty()) return;
    own.vote.add(box, first ? 1 : 2 * own.cuts);
    box = own.vote.mean();
  });
}

}  // namespace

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

void refine(const TreeHeads& heads, const Octaves& picture, std::vector<Proposal>& proposals) {
  std::vector<Refinement> all;
  all.reserve(proposals.size());
  std::vector<Refinement*> open;
  for (Proposal& proposal : proposals) {
    if (!heads.class_head.empty()) proposal.class_scores.resize(heads.class_head.outputs);
    open.push_back(&all.emplace_back(Refinement{&proposal}));
  }
  for (const int orientation : heads.orientations) {
    const std::size_t threads = thread_count();
    const std::size_t batches = threads * (open.size() / (threads * kBatchSamples) + 1);
    parallel_chunks(
        open.size(), open.size() / batches + 1, [&](std::size_t begin, std::size_t end) {
          cut_again(heads, picture, orientation, std::span(open).subspan(begin, end - begin));
        });
    std::erase_if(open, [](const Refinement* refinement) { return refinement->is_over(); });
  }
  for (const Refinement& refinement : all) {
    for (int& score : refinement.proposal->class_scores) score /= std::max(refinement.cuts - 1, 1);
    // The sequence's total is half its log odds, and has half the unit, so it counts for a quarter.
    const int log_odds = refinement.scores / std::max(refinement.weights, 1);
    refinement.proposal->score += log_odds;
  }
  std::erase_if(proposals, [](const Proposal& proposal) { return proposal.box.empty(); });
}

}  // namespace haarvest::channels
