#include "train/deep/refiner_trainer.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "detect/merge.h"
#include "propose/channels/scan.h"
#include "train/channels/refiner_trainer.h"
#include "train/deep/head_trainer.h"
#include "train/deep/views.h"

namespace haarvest::deep {
namespace {

using channels::Example;

constexpr DescentSettings kCutDescent{.rate = 0.022F, .parts = 8, .part_size = 8, .dropout = 0.1};

/// The samples, as shares. The rest are misplaced boxes on objects.
constexpr double kTrueProposals = 0.1;
constexpr double kFalseProposals = 0.35;
constexpr double kMisses = 0.1;
constexpr double kBoxSpread = 0.135;
constexpr int kFalsePerView = 30;
/// A proposal is drawn at most about so often in a phase, and is moved a little each time.
constexpr std::size_t kMostDraws = 8;
constexpr double kProposalSpread = 0.04;
/// A box is surely no object under the first overlap, and surely one from the second.
constexpr double kNoObject = 0.35;
constexpr double kSureObject = 0.65;
/// Errors of an edge beyond this share of the box count by their size, and not its square.
constexpr double kEdgeHuberLimit = 0.01;
/// Of the losses, beside that of the score.
constexpr double kEdgeWeight = 7;
constexpr float kClassWeight = 1.5F;

struct CutTarget {
  std::array<float, 4> change{};
  float objectness = 0;
  int class_index = -1;  ///< -1 if there is no box or class to learn.
};

/// Replaces logits by their softmax.
void softmax(std::span<float> values) {
  const float best = *std::ranges::max_element(values);
  float sum = 0;
  for (float& value : values) sum += value = std::exp(std::max(value - best, -20.0F));
  for (float& value : values) value /= sum;
}

/// All of a model's proposers, made as loose as they are on new pictures.
class Proposers {
 public:
  Proposers(const std::vector<Branch>& branches, const DeepChannels& heads)
      : branches_(branches), heads_(heads) {
    cascades_.reserve(branches.size());
    for (const Branch& branch : branches) {
      cascades_.push_back(stricter(branch.channel_cascade(), -channels::kMiningSlack));
      ranges_.push_back(levels_of(cascades_.back(), {branch.sizes.value().least, HUGE_VAL}));
      class_lists_.emplace_back(branch.classes);
    }
  }

  /// The best of each proposer for each branch, then the second best, and so on.
  std::vector<Proposal> run(const channels::View& view) const {
    const Octaves& pixels = *view.pixels;
    ProposalLists lists = channels::propose(pixels, ranges_, nullptr, view.zoom);
    if (heads_.proposer) {
      ProposalLists deep =
          propose(heads_.backbone, *heads_.proposer, pixels, pixels.size(), class_lists_);
      for (std::size_t i = 0; i < deep.size(); ++i)
        lists.push_back(merge(std::move(deep[i]), branches_[i].suppression));
    }
    std::vector<Proposal> all;
    const std::size_t longest = std::ranges::max_element(lists, {}, std::ranges::size)->size();
    for (std::size_t rank = 0; rank < longest; ++rank) {
      for (const std::vector<Proposal>& list : lists) {
        if (rank < list.size()) all.push_back(list[rank]);
      }
    }
    return all;
  }

 private:
  const std::vector<Branch>& branches_;
  const DeepChannels& heads_;
  std::vector<channels::ChannelCascade> cascades_;
  std::vector<channels::LevelRange> ranges_;
  std::vector<std::span<const int>> class_lists_;
};

class DeepRefinerTrainer {
 public:
  DeepRefinerTrainer(const channels::BranchData& data, const Network& backbone,
                     const RefinerPlan& plan, channels::StepTimer& timer)
      : data_(data),
        backbone_(backbone),
        plan_(plan),
        timer_(timer),
        voters_(edge_voters(plan.cut_cells)) {}

  void collect_proposals(const Proposers& proposers, Random random) {
    std::vector<std::vector<Example>> found(plan_.proposal_views);
    data_.for_each_view(false, found.size(), random, timer_,
                        [&](std::size_t i, const channels::View& view) {
                          int misses = 0;
                          for (const Proposal& proposal : proposers.run(view)) {
                            const Rect box = data_.in_picture(view, proposal.box);
                            const auto [object, shared] = data_.nearest(view.picture, box);
                            if (shared >= kNoObject) {
                              found[i].push_back({view.picture, box, object});
                            } else if (data_.may_be_background(view.picture, box)) {
                              found[i].push_back({view.picture, box});
                              if (++misses == kFalsePerView) return;
                            }
                          }
                        });
    for (const std::vector<Example>& some : found) {
      for (const Example& example : some)
        (example.object != nullptr ? true_ : false_).push_back(example);
    }
  }

  Network train(Random random) {
    HeadTrainer trainer(refiner_architecture(data_.corpus().class_count(), plan_.cut_cells),
                        kCutDescent, random.fork(0));
    return trainer.train(
        plan_.recipe,
        [&](int phase, std::vector<Levels>& samples) { draw(random.fork(1).fork(phase), samples); },
        [&](std::size_t sample, std::span<const OutputView> outputs) {
          write_gradient(targets_[sample], outputs[0], outputs[1]);
        },
        timer_);
  }

 private:
  std::vector<Example> draw_examples(Random random) const {
    const auto share = [&](double part) {
      return static_cast<std::size_t>(part * static_cast<double>(plan_.recipe.samples));
    };
    std::vector<Example> examples = draw_misses(data_, share(kMisses), random.fork(0));
    for (const auto& [proposals, part] :
         {std::pair{&true_, kTrueProposals}, {&false_, kFalseProposals}}) {
      for (std::size_t i = 0; i < std::min(share(part), kMostDraws * proposals->size()); ++i) {
        Example example = (*proposals)[random.below(proposals->size())];
        const Rect moved = channels::misplaced(example.box, kProposalSpread,
                                               data_.corpus()[example.picture].size, random);
        if (!moved.empty() &&
            (example.object != nullptr || data_.nearest(example.picture, moved).second < kNoObject))
          example.box = moved;
        examples.push_back(example);
      }
    }
    std::ranges::copy(draw_on_objects(data_, plan_.recipe.samples - examples.size(), kBoxSpread,
                                      kNoObject, random.fork(1)),
                      std::back_inserter(examples));
    sort_by_picture(examples);
    return examples;
  }

  void draw(Random random, std::vector<Levels>& samples) {
    const std::vector<Example> examples = draw_examples(random.fork(0));
    samples.resize(examples.size(), Levels(kRefinerLevels));
    targets_.resize(examples.size());
    timer_.for_each_run(
        examples.size(), 64, "cutting samples", [&](std::size_t begin, std::size_t end) {
          thread_local channels::CellPixels pixels;
          channels::PictureCursor cursor;
          const auto grid = [&](const Rect& box) { return grid_round(box, plan_.cut_cells); };
          for (std::size_t i = begin; i < end; ++i) {
            const Example& example = examples[i];
            targets_[i] = {render_cut(data_, cursor.at(data_.corpus(), example.picture), example,
                                      grid, kKeepingBoxes, random.fork(1).fork(i), pixels)
                               .change};
            compute_levels(backbone_, pixels, samples[i]);
            if (example.object == nullptr) continue;
            targets_[i].class_index = example.object->rank;
            targets_[i].objectness = static_cast<float>(std::clamp(
                (overlap(example.box, example.object->box) - kNoObject) / (kSureObject - kNoObject),
                0.0, 1.0));
          }
        });
  }

  void write_edge_gradient(int edge, float wanted, const OutputView& votes,
                           const OutputView& summary) const {
    thread_local std::vector<float> weights;
    const std::vector<EdgeVoter>& voters = voters_[edge];
    const auto place = [&](const EdgeVoter& voter) { return voter.cell * kVoteOutputs + edge; };
    const auto vote = [&](const EdgeVoter& voter) {
      return voter.offset + static_cast<float>(kVoteScale) * votes.values[place(voter) + 4];
    };
    weights.clear();
    for (const EdgeVoter& voter : voters)
      weights.push_back(votes.values[place(voter)] + voter.prior);
    softmax(weights);
    float mean = 0;
    for (std::size_t i = 0; i < voters.size(); ++i) mean += weights[i] * vote(voters[i]);
    const double error = mean + kMoveScale * summary.values[edge] - wanted;
    const auto slope =
        static_cast<float>(kEdgeWeight * std::clamp(error / kEdgeHuberLimit, -1.0, 1.0));
    summary.gradient[edge] = slope * static_cast<float>(kMoveScale);
    for (std::size_t i = 0; i < voters.size(); ++i) {
      votes.gradient[place(voters[i])] = slope * weights[i] * (vote(voters[i]) - mean);
      votes.gradient[place(voters[i]) + 4] = slope * weights[i] * static_cast<float>(kVoteScale);
    }
  }

  void write_gradient(const CutTarget& target, const OutputView& votes,
                      const OutputView& summary) const {
    const float log_odds = std::clamp(summary.values[kObjectOutput], -20.0F, 20.0F);
    summary.gradient[kObjectOutput] = 1 / (1 + std::exp(-log_odds)) - target.objectness;
    if (target.class_index < 0) return;
    for (int edge = 0; edge < 4; ++edge)
      write_edge_gradient(edge, target.change[edge], votes, summary);
    const std::span shares(summary.gradient + kFirstClassOutput, data_.corpus().class_count());
    std::copy_n(summary.values + kFirstClassOutput, shares.size(), shares.begin());
    softmax(shares);
    shares[target.class_index] -= 1;
    for (float& share : shares) share *= kClassWeight * target.objectness;
  }

  const channels::BranchData& data_;
  const Network& backbone_;
  const RefinerPlan& plan_;
  channels::StepTimer& timer_;
  const std::array<std::vector<EdgeVoter>, 4> voters_;
  std::vector<Example> true_;
  std::vector<Example> false_;
  std::vector<CutTarget> targets_;
};

}  // namespace

DeepRefiner train_refiner(const channels::BranchData& data, const std::vector<Branch>& branches,
                          const DeepChannels& heads, const RefinerPlan& plan, Random random,
                          channels::StepTimer& timer) {
  DeepRefinerTrainer trainer(data, heads.backbone, plan, timer);
  timer.begin_part(0.15);
  trainer.collect_proposals(Proposers(branches, heads), random.fork(0));
  timer.begin_part(1);
  return {plan.cut_cells, {0, data.augmentation().mirror ? 1 : 0}, trainer.train(random.fork(1))};
}

}  // namespace haarvest::deep
