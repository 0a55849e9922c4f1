#include "train/channels/refiner_trainer.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "boost/losses.h"
#include "propose/channels/scan.h"
#include "train/channels/examples.h"
#include "train/channels/tree_trainer.h"

namespace haarvest::channels {
namespace {

enum RefinerPurpose : std::uint8_t { kBoxHead, kScoreHead, kClassHead, kProposalMining };

/// Three cuts gain two points over two, and six little more than four.
constexpr std::size_t kCuts = 4;

/// The box head first learns to mend a proposal, and by its last phase to polish a good box.
constexpr double kFirstBoxSpread = 0.15;
constexpr double kLastBoxSpread = 0.07;
constexpr double kLeastBoxOverlap = 0.35;
constexpr double kCutHuberLimit = 0.07;
/// The other heads get boxes as good as refitted ones.
constexpr double kFittedSpread = 0.06;
/// A box is an object from the first overlap, and none under the second.
constexpr double kObjectOverlap = 0.6;
constexpr double kFalseOverlap = 0.45;
/// The shares of samples that keep exact boxes.
constexpr double kExactForBoxes = 0.6;
constexpr double kExactForScores = 0.3;

/// The score head's samples, as shares. The rest are false proposals.
constexpr double kOnObjects = 0.3;
constexpr double kTrueProposals = 0.1;
constexpr double kMisses = 0.1;
constexpr int kFalseProposalsPerView = 50;

/// How often a false proposal with these log odds is drawn again.
double hardness_at(double log_odds) {
  constexpr double kLeast = 0.1;
  constexpr double kHalfHard = -3;
  return kLeast + 1 / (1 + std::exp(kHalfHard - log_odds));
}

/// The mean chance that the log odds give to the wrong answer.
double mean_error(std::span<const Example> examples, std::span<const double> log_odds) {
  double sum = 0;
  for (std::size_t i = 0; i < examples.size(); ++i)
    sum += 1 / (1 + std::exp(examples[i].object != nullptr ? log_odds[i] : -log_odds[i]));
  return sum / static_cast<double>(examples.size());
}

/// Whether the score head takes another phase. `errors` has each one's, before it was learnt.
bool calls_for_more(std::span<const double> errors, int usual_phases) {
  constexpr double kSlight = 0.04;
  constexpr double kHard = 0.15;
  constexpr double kLeastGain = 0.003;  // In a phase. Unsure labels leave an error that stays.
  const auto done = static_cast<int>(errors.size());
  if (errors.back() < kSlight) return false;
  if (done < usual_phases) return true;
  return done > 3 && done < 2 * usual_phases && errors.back() > kHard &&
         errors[done - 3] - errors.back() > 2 * kLeastGain;
}

class RefinerTrainer {
 public:
  RefinerTrainer(const BranchData& data, const Branch& branch, Random random, StepTimer& timer)
      : data_(data),
        branch_(branch),
        pool_(ChannelFeaturePool::of_cut(data.has_colour())),
        random_(random),
        timer_(timer) {}

  TreeHeads run(const Recipe& recipe) {
    const bool several = branch_.classes.size() > 1;
    const std::vector<int> allowed = data_.augmentation().orientations();
    for (std::size_t cut = 0; cut < kCuts; ++cut)
      heads_.orientations.push_back(allowed[cut % allowed.size()]);
    timer_.begin_part(several ? 0.25 : 0.35);
    boost_box_head(recipe.box_head);
    if (several) {
      timer_.begin_part(0.55);
      boost_class_head(recipe.class_head);
    }
    timer_.begin_part(several ? 0.65 : 0.55);
    collect_proposals(recipe.proposal_views);
    timer_.begin_part(1);
    boost_score_head(recipe.score_head, recipe.follows_error);
    return heads_;
  }

 private:
  void boost_box_head(const HeadRecipe& recipe) {
    const Random random = random_.fork(kBoxHead);
    TreeTrainer trainer(pool_, make_huber_regression(kCutHuberLimit), recipe.settings, 4,
                        random.fork(0));
    for (int phase = 1; phase <= recipe.phases && (phase == 1 || timer_.has_time()); ++phase) {
      const double spread =
          std::lerp(kFirstBoxSpread, kLastBoxSpread, (phase - 0.5) / recipe.phases);
      std::vector<Example> examples =
          draw_on_objects(data_, recipe.samples, spread, kLeastBoxOverlap, random.fork(phase));
      std::vector<float> changes =
          cut_examples(data_, examples, kExactForBoxes, random.fork(phase).fork(1), timer_, table_);
      trainer.learn_from(table_, regression_problem(std::move(changes), 4));
      trainer.add_trees(recipe.trees_in(phase), timer_);
    }
    heads_.box_head = trainer.trees();
  }

  void boost_class_head(const HeadRecipe& recipe) {
    const Random random = random_.fork(kClassHead);
    const auto classes = static_cast<int>(branch_.classes.size());
    TreeTrainer trainer(pool_, make_softmax(), recipe.settings, classes, random.fork(0));
    for (int phase = 1; phase <= recipe.phases && (phase == 1 || timer_.has_time()); ++phase) {
      std::vector<Example> examples =
          draw_on_objects(data_, recipe.samples, kFittedSpread, kObjectOverlap, random.fork(phase));
      cut_examples(data_, examples, kExactForScores, random.fork(phase).fork(1), timer_, table_);
      Problem problem{.width = branch_.classes.size()};
      for (const Example& example : examples) {
        for (int rank = 0; rank < classes; ++rank)
          problem.labels.push_back(rank == example.object->rank ? 1 : -1);
      }
      problem.priors.resize(problem.labels.size(), 1);
      trainer.learn_from(table_, std::move(problem));
      trainer.add_trees(recipe.trees_in(phase), timer_);
    }
    heads_.class_head = trainer.trees();
  }

  /// The proposals in one view, refitted as the score head will meet them.
  std::vector<Example> proposals_in(const View& view, const LevelRange& range) const {
    thread_local CutSampler sampler;
    const Octaves& pixels = *view.pixels;
    const std::vector<Proposal> proposals =
        propose(pixels, {&range, 1}, nullptr, view.zoom).front();
    std::vector<Example> examples;
    int misses = 0;
    for (auto proposal = proposals.begin();
         proposal != proposals.end() && misses < kFalseProposalsPerView; ++proposal) {
      const Rect fitted = refitted(heads_.box_head, sampler.cut(pixels, proposal->box),
                                   proposal->box, pixels.size());
      const Rect box = data_.in_picture(view, fitted.empty() ? proposal->box : fitted);
      const auto [object, shared] = data_.nearest(view.picture, box);
      if (shared >= kObjectOverlap) examples.push_back({view.picture, box, object});
      if (shared >= kFalseOverlap || !data_.may_be_background(view.picture, box)) continue;
      examples.push_back({view.picture, box});
      ++misses;
    }
    return examples;
  }

  void collect_proposals(std::size_t views) {
    const ChannelCascade loose = stricter(branch_.channel_cascade(), -kMiningSlack);
    const LevelRange range = levels_of(loose, {branch_.sizes.value().least, HUGE_VAL});
    std::vector<std::vector<Example>> found(views);
    data_.for_each_view(
        false, views, random_.fork(kProposalMining), timer_,
        [&](std::size_t i, const View& view) { found[i] = proposals_in(view, range); });
    for (const std::vector<Example>& some : found) {
      for (const Example& example : some)
        (example.object != nullptr ? true_ : false_).push_back(example);
    }
    hardness_.assign(false_.size(), 1);
  }

  /// About `count`, each in proportion to its hardness, and a little moved.
  void add_false_proposals(std::size_t count, Random random, std::vector<Example>& examples) const {
    constexpr double kSpread = 0.04;
    const double step =
        std::accumulate(hardness_.begin(), hardness_.end(), 0.0) / static_cast<double>(count);
    double credit = random.unit() * step;
    for (int i = 0; i < std::ssize(false_); ++i) {
      const auto& [picture, box, object, number] = false_[i];
      credit += hardness_[i];
      while (credit >= step) {
        credit -= step;
        const Rect moved = misplaced(box, kSpread, data_.corpus()[picture].size, random);
        const bool still_false =
            !moved.empty() && data_.nearest(picture, moved).second < kFalseOverlap;
        examples.push_back({picture, still_false ? moved : box, nullptr, i});
      }
    }
  }

  std::vector<Example> draw_for_score(std::size_t count, Random random) const {
    constexpr std::size_t kMostUses = 8;  // Of one proposal in a phase.
    const auto share = [&](double part) {
      return static_cast<std::size_t>(part * static_cast<double>(count));
    };
    const std::size_t positives = share(kOnObjects + kTrueProposals);
    const std::size_t proposed = std::min(share(kTrueProposals), kMostUses * true_.size());
    const std::size_t mistaken =
        std::min(count - positives - share(kMisses), kMostUses * false_.size());
    std::vector<Example> examples =
        draw_on_objects(data_, positives - proposed, kFittedSpread, kObjectOverlap, random.fork(0));
    for (std::size_t i = 0; i < proposed; ++i)
      examples.push_back(true_[random.below(true_.size())]);
    const std::vector<Example> misses =
        draw_misses(data_, count - positives - mistaken, random.fork(1));
    examples.insert(examples.end(), misses.begin(), misses.end());
    add_false_proposals(mistaken, random.fork(2), examples);
    return examples;
  }

  void boost_score_head(const HeadRecipe& recipe, bool follows_error) {
    const Random random = random_.fork(kScoreHead);
    TreeTrainer trainer(pool_, make_algorithm({Boosting::kLogit}, 0), recipe.settings, 1,
                        random.fork(0));
    std::vector<double> errors;
    const auto goes_on = [&](int phase) {
      return follows_error ? calls_for_more(errors, recipe.phases) : phase <= recipe.phases;
    };
    for (int phase = 1; phase == 1 || (goes_on(phase) && timer_.has_time()); ++phase) {
      std::vector<Example> examples = draw_for_score(recipe.samples, random.fork(phase));
      cut_examples(data_, examples, kExactForScores, random.fork(phase).fork(3), timer_, table_);
      Problem problem;
      for (const Example& example : examples)
        problem.labels.push_back(example.object != nullptr ? 1 : -1);
      problem.priors.resize(examples.size(), 1);
      trainer.learn_from(table_, std::move(problem));
      errors.push_back(mean_error(examples, trainer.scores()));
      trainer.add_trees(recipe.trees_in(phase), timer_);
      for (std::size_t i = 0; i < examples.size(); ++i) {
        if (examples[i].false_proposal >= 0)
          hardness_[examples[i].false_proposal] = hardness_at(trainer.scores()[i]);
      }
    }
    heads_.score_head = trainer.trees();
  }

  const BranchData& data_;
  const Branch& branch_;
  const ChannelFeaturePool pool_;
  const Random random_;
  StepTimer& timer_;
  TreeHeads heads_;
  SampleTable table_;
  std::vector<Example> true_;
  std::vector<Example> false_;
  std::vector<double> hardness_;  ///< Of each false proposal.
};

}  // namespace

TreeHeads train_refiner(const BranchData& data, const Branch& branch, const Recipe& recipe,
                        Random random, StepTimer& timer) {
  return RefinerTrainer(data, branch, random, timer).run(recipe);
}

}  // namespace haarvest::channels
