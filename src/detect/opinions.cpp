#include "detect/opinions.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/parallel.h"
#include "detect/calibration.h"
#include "detect/merge.h"
#include "image/box_index.h"
#include "image/subpixels.h"

namespace haarvest {
namespace {

using channels::kLogOddsUnit;

/// The two proposers mean one object from this percentage of overlap.
constexpr int kSameObject = 45;
/// Refitted boxes of one object agree closely, so they must overlap by so much more to be merged.
constexpr int kFurtherSuppression = 15;

/// For each witness, the least and the greatest that its opinion counts for. Silence is the least.
constexpr std::array<int, 3> kLeastLogOdds{-7 * kLogOddsUnit, -7 * kLogOddsUnit / 2,
                                           -5 * kLogOddsUnit};
constexpr std::array<int, 3> kMostLogOdds{64 * kLogOddsUnit, 64 * kLogOddsUnit, 3 * kLogOddsUnit};

/// The trees look only where the deep proposer gives these log odds, but for objects under so many
/// of its cells on a side, which it often misses.
constexpr int kFaintestCue = -5 * kLogOddsUnit / 2;
constexpr double kLeastCueCells = 1.25;

/// The refiner looks at every proposal whose proposers give it these log odds, and at so many more.
constexpr int kLikely = -3 * kLogOddsUnit;
constexpr int kMostUnlikely = 40;
/// It makes no further cut under these.
constexpr int kWorthAnotherCut = -2 * kLogOddsUnit;

/// The say of the trees and of each cut in the box. The deep proposer has as much as the box has
/// pixels on a side when it sees it, up to that of the trees.
constexpr int kTreesSay = 150;
constexpr int kCutSay = 350;
/// The same in the class.
constexpr std::array<int, 3> kClassSay{4, 3, 4};

bool is_silent(const Proposal& opinion) { return opinion.box.empty(); }

/// Those that the model has use for.
std::span<const Proposal> cuts_of(const DeepChannels& channels, const Proposal& proposal) {
  const std::span cuts = std::span(proposal.opinions).subspan(kDeepRefiner);
  return cuts.first(
      std::min(cuts.size(), channels.refiner ? channels.refiner->orientations.size() : 0));
}

/// In pixels, as the deep proposer sees it.
double seen_size(const deep::DeepProposer& proposer, const Rect& box, Size frame) {
  return size_of(box.size()) / kSubpixels * proposer.picture_size / size_of(frame);
}

/// What the proposers make of it.
const Rect& proposed_box(const Proposal& proposal) {
  return proposal.opinions[is_silent(proposal.opinions[kTrees]) ? kDeepProposer : kTrees].box;
}

double weighed(const Beliefs& beliefs, const std::array<double, 3>& testimony) {
  return std::inner_product(beliefs.begin(), beliefs.end(), testimony.begin(), 0.0) / kLogOddsUnit;
}

/// Each of the trees' proposals, best first, takes the best of the others that it overlaps.
std::vector<Proposal> united(std::vector<Proposal> of_trees, std::vector<Proposal> of_deep) {
  std::vector<Proposal> all;
  const int side =
      of_deep.empty()
          ? 1
          : std::max({2 * of_deep[0].box.width, 2 * of_deep[0].box.height, 64 * kSubpixels});
  BoxIndex index({side, side});
  for (std::size_t i = 0; i < of_deep.size(); ++i) index.add(of_deep[i].box, i);
  std::stable_sort(of_trees.begin(), of_trees.end(), is_better);
  for (Proposal& proposal : of_trees) {
    std::pair<double, Proposal*> best{-HUGE_VAL, nullptr};
    const auto consider = [&](std::size_t i) {
      if (!is_silent(of_deep[i]) && overlaps_by(proposal.box, of_deep[i].box, kSameObject))
        best = std::max(best, {of_deep[i].score, &of_deep[i]});
    };
    if (!of_deep.empty()) index.near(proposal.box, consider);
    std::vector<Proposal>& opinions = all.emplace_back().opinions;
    opinions.push_back(std::move(proposal));
    opinions.push_back(best.second != nullptr ? std::exchange(*best.second, {}) : Proposal());
  }
  for (Proposal& proposal : of_deep) {
    if (!is_silent(proposal)) all.emplace_back().opinions = {{}, std::move(proposal)};
  }
  return all;
}

/// Whether its score could reach `least`, whatever the cuts that are still to come say.
bool may_reach(double least, const Branch& branch, Proposal& proposal, Size frame) {
  const DeepPart& deep = branch.deep.value();
  const std::size_t made = proposal.opinions.size();
  proposal.opinions.resize(kDeepRefiner + deep.channels->refiner.value().orientations.size(),
                           {proposed_box(proposal), HUGE_VAL});
  const double score = weighed(deep.beliefs, testimony_on(*deep.channels, proposal, frame));
  proposal.opinions.resize(made);
  return confidence_of(branch.calibration.value(), score) >= least;
}

void add_cuts(const Cascade& model, const Branch& branch, const Octaves& picture, Size frame,
              double least, Proposal& proposal) {
  const DeepChannels& channels = *branch.deep.value().channels;
  const deep::DeepRefiner& refiner = channels.refiner.value();
  Rect box = proposed_box(proposal);
  for (const int orientation : refiner.orientations) {
    if (!may_reach(least, branch, proposal, frame)) return;
    proposal.opinions.push_back(refined(channels.backbone, refiner, picture, box, branch.classes,
                                        class_count(*model), orientation));
    box = proposal.opinions.back().box;
    if (weighed(kUsualBeliefs, testimony_on(channels, proposal, frame)) < kWorthAnotherCut) return;
  }
}

}  // namespace

std::array<double, 3> testimony_on(const DeepChannels& channels, const Proposal& proposal,
                                   Size frame) {
  const std::span<const Proposal> cuts = cuts_of(channels, proposal);
  std::array<double, 3> testimony{};
  for (const Witness witness : {kTrees, kDeepProposer, kDeepRefiner}) {
    const std::span said =
        witness == kDeepRefiner ? cuts : std::span(proposal.opinions).subspan(witness, 1);
    double sum = 0;
    for (const Proposal& opinion : said)
      sum += std::clamp<double>(is_silent(opinion) ? -HUGE_VAL : opinion.score,
                                kLeastLogOdds[witness], kMostLogOdds[witness]);
    testimony[witness] =
        said.empty() ? kLeastLogOdds[witness] : sum / static_cast<double>(said.size());
  }
  // The deep proposer's log odds run about half as far as the others', and lie a little lower.
  const auto& [trees, proposer, refiner] = testimony;
  const double size =
      channels.proposer ? seen_size(*channels.proposer, proposed_box(proposal), frame) : 0;
  if (!channels.proposer ||
      (!is_silent(proposal.opinions[kTrees]) && !channels.proposer->sizes.holds(size)))
    testimony[kDeepProposer] =
        (channels.refiner ? trees + refiner : 2 * trees) / 6 - kLogOddsUnit / 2.0;
  if (!channels.refiner) testimony[kDeepRefiner] = trees / 2 + proposer / 2;
  return testimony;
}

ProposalLists deep_proposals(const Cascade& model, const Octaves& picture, Size frame) {
  const DeepChannels& channels = *deep_channels_of(model);
  std::vector<std::span<const int>> class_lists;
  class_lists.reserve(model.branches().size());
  for (const Branch& branch : model.branches()) class_lists.emplace_back(branch.classes);
  return channels.proposer
             ? propose(channels.backbone, *channels.proposer, picture, frame, class_lists)
             : ProposalLists(class_lists.size());
}

Cues cues_from(const DeepChannels& channels, std::span<const Proposal> of_deep, Size frame) {
  if (!channels.proposer || !channels.proposer->gives_cues) return {};
  const deep::DeepProposer& proposer = *channels.proposer;
  const double scale = size_of(frame) / proposer.picture_size;
  const double least =
      std::max(proposer.sizes.least, kLeastCueCells * deep::stride_of(proposer.first_level()));
  Cues cues{{least * scale, proposer.sizes.greatest * scale}};
  for (const Proposal& proposal : of_deep) {
    if (proposal.score >= kFaintestCue) cues.boxes.push_back(proposal.box);
  }
  return cues;
}

void gather_opinions(const Cascade& model, const Octaves& picture, Size frame, double min_score,
                     ProposalLists of_deep, std::span<std::vector<Proposal>> found) {
  const DeepChannels& channels = *deep_channels_of(model);
  const std::vector<Branch>& branches = model.branches();
  struct Ranked {
    double score;
    const Branch* branch;
    Proposal* proposal;
  };
  std::vector<Ranked> ranked;
  for (std::size_t i = 0; i < branches.size(); ++i) {
    found[i] = united(merge(std::move(found[i]), branches[i].suppression),
                      merge(std::move(of_deep[i]), branches[i].suppression));
    for (Proposal& proposal : found[i]) {
      const std::array<double, 3> testimony = testimony_on(channels, proposal, frame);
      ranked.push_back(
          {weighed({kUsualBeliefs[0], kUsualBeliefs[1], 0}, testimony), &branches[i], &proposal});
    }
  }
  if (!channels.refiner) return;

  std::stable_sort(ranked.begin(), ranked.end(),
                   [](const auto& a, const auto& b) { return a.score > b.score; });
  const auto likely =
      std::count_if(ranked.begin(), ranked.end(), [](const auto& r) { return r.score >= kLikely; });
  ranked.resize(std::min<std::size_t>(ranked.size(), likely + kMostUnlikely));
  // What reaches the model's own threshold tells the scene's size, and so bears on the others.
  const double least = std::min<double>(min_score, model->min_score);
  parallel_for(ranked.size(), [&](std::size_t i) {
    add_cuts(model, *ranked[i].branch, picture, frame, least, *ranked[i].proposal);
  });
}

std::vector<Proposal> opinion_of_crop(const Cascade& model, const Branch& branch,
                                      const Octaves& crop, std::vector<Proposal> of_trees) {
  // In a frame of one pixel the box is larger than any that the deep proposer knows.
  constexpr Size kNoScene{1, 1};
  of_trees.resize(1, {to_subpixels({0, 0, crop.size().width, crop.size().height}), -HUGE_VAL});
  std::vector<Proposal> whole = united(std::move(of_trees), {});
  if (deep_channels_of(model)->refiner) add_cuts(model, branch, crop, kNoScene, 0, whole.front());
  return blend(branch, std::move(whole), kNoScene);
}

std::vector<Proposal> blend(const Branch& branch, std::vector<Proposal> proposals, Size frame) {
  const DeepChannels& channels = *branch.deep.value().channels;
  if (!channels.proposer)
    std::erase_if(proposals,
                  [](const Proposal& proposal) { return is_silent(proposal.opinions[kTrees]); });
  for (Proposal& proposal : proposals) {
    proposal.score = weighed(branch.deep.value().beliefs, testimony_on(channels, proposal, frame));
    proposal.windows = proposal.opinions[kTrees].windows;
    proposal.class_scores.assign(branch.classes.size(), 0);
    BoxVote vote;
    int class_say = 0;
    const auto hear = [&](const Proposal& opinion, int in_box, int in_class) {
      if (is_silent(opinion)) return;
      vote.add(opinion.box, in_box);
      class_say += in_class;
      for (std::size_t i = 0; i < opinion.class_scores.size(); ++i)
        proposal.class_scores[i] += in_class * opinion.class_scores[i];
    };
    hear(proposal.opinions[kTrees], kTreesSay, kClassSay[kTrees]);
    if (const Proposal& opinion = proposal.opinions[kDeepProposer]; channels.proposer) {
      const double size = seen_size(*channels.proposer, opinion.box, frame);
      hear(opinion, static_cast<int>(std::clamp<double>(size, 1, kTreesSay)),
           kClassSay[kDeepProposer]);
    }
    const std::span<const Proposal> cuts = cuts_of(channels, proposal);
    for (const Proposal& cut : cuts) {
      const auto count = static_cast<int>(cuts.size());
      hear(cut, 2 * kCutSay / count, kClassSay[kDeepRefiner] / count);
    }
    proposal.box = vote.mean();
    for (int& score : proposal.class_scores) score /= class_say;
  }
  return suppress(std::move(proposals), branch.suppression + kFurtherSuppression);
}

}  // namespace haarvest
