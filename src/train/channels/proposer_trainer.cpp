#include "train/channels/proposer_trainer.h"

#include <algorithm>

#include "base/errors.h"
#include "boost/losses.h"
#include "train/channels/pruning.h"
#include "train/channels/tree_trainer.h"
#include "train/channels/window_miner.h"

namespace haarvest::channels {
namespace {

enum Purpose : std::uint8_t { kMining, kPositives, kBoosting, kBoxes, kChecking };

/// The scan's best window is at most half a cell and half a level off. The box head also gets its
/// neighbours.
constexpr Misplacement kNearest{0.5, 0.5};
constexpr Misplacement kLearnt{0.55, 0.6};
constexpr Misplacement kNeighbouring{1.2, 1.6};
/// Errors beyond this share of the box are taken for odd labels.
constexpr double kHuberLimit = 0.2;

constexpr std::size_t kTraces = 2000;
/// The share of windows on objects that each threshold may lose. An object has many windows.
constexpr double kLoss = 0.01;
/// While mining, no threshold is above this, so that there is always something to find.
constexpr int kMiningThreshold = -kSequenceUnit * 7 / 10;
/// The last threshold passes about so many false windows in a held-out picture, which merge to a
/// fifth as many proposals; or fewer, where the objects score far above that.
constexpr std::size_t kFalseWindows = 300;
constexpr std::size_t kCheckedPictures = 60;
/// Fewer held-out objects than this do not show how low a new one may score.
constexpr std::size_t kLeastHeldOut = 8;

class ProposerTrainer {
 public:
  ProposerTrainer(const BranchData& data, Random random, StepTimer& timer, Branch& branch)
      : data_(data),
        branch_(branch),
        proposer_(std::get<ChannelCascade>(branch.proposer)),
        pool_(ChannelFeaturePool::of_window(proposer_.window(), data.has_colour())),
        random_(random),
        timer_(timer) {}

  void run(const Recipe& recipe) {
    constexpr double kRoundsShare = 0.8;  // Of the time; each round takes three times the last.
    for (std::size_t round = 0; round < recipe.rounds.size(); ++round) {
      const auto& [views, wanted, sequence] = recipe.rounds[round];
      const double end = kRoundsShare / std::pow(3, recipe.rounds.size() - 1 - round);
      timer_.begin_part(end * 3 / 4);
      MinedWindows mined =
          mine_windows(data_, levels_of(proposer_, {branch_.sizes.value().least, HUGE_VAL}),
                       {false, views, wanted}, random_.fork(kMining).fork(round), timer_);
      for (MinedWindow& window : mined.windows) negatives_.push_back(std::move(window.values));
      if (negatives_.empty()) {
        fail(
            "no picture has room for a window beside its objects; name pictures without the object "
            "as negatives");
      }
      timer_.begin_part(end);
      boost_sequence(sequence, round);
    }
    negatives_.clear();
    timer_.begin_part(1);
    boost_box_head(recipe.window_box_head);
    choose_thresholds();
  }

 private:
  std::vector<PositiveWindow> positives(bool held_out, std::size_t count, Misplacement off,
                                        Random random) {
    timer_.tick("drawing positives");
    return draw_positive_windows(data_, branch_, held_out, count, off, random);
  }

  /// On these windows, followed by the negatives.
  Trees boost(const std::vector<PositiveWindow>& windows, Problem problem,
              std::shared_ptr<const Algorithm> algorithm, const HeadRecipe& recipe, Random random) {
    table_.reset(pool_.value_count(), windows.size() + negatives_.size());
    table_.fill(0, table_.size(), [&](std::size_t i, std::span<std::int8_t> values) {
      const auto& from = i < windows.size() ? windows[i].values : negatives_[i - windows.size()];
      std::copy(from.begin(), from.end(), values.begin());
    });
    TreeTrainer trainer(pool_, std::move(algorithm), recipe.settings,
                        static_cast<int>(problem.width), random);
    trainer.learn_from(table_, std::move(problem));
    trainer.add_trees(recipe.trees, timer_);
    return trainer.trees();
  }

  void boost_sequence(const HeadRecipe& recipe, std::size_t round) {
    const auto windows =
        positives(false, recipe.samples, kLearnt, random_.fork(kPositives).fork(round));
    Problem problem;
    for (const auto& [label, count] : {std::pair{1, windows.size()}, {-1, negatives_.size()}}) {
      problem.labels.insert(problem.labels.end(), count, static_cast<std::int8_t>(label));
      problem.priors.insert(problem.priors.end(), count, 1 / static_cast<double>(count));
    }
    proposer_.sequence = boost(windows, std::move(problem), make_algorithm({Boosting::kGentle}, 0),
                               recipe, random_.fork(kBoosting).fork(round));
    proposer_.thresholds = prune(traces_of(proposer_.sequence, windows, kTraces), INT16_MIN, kLoss);
    cap_thresholds(kMiningThreshold);
  }

  void boost_box_head(const HeadRecipe& recipe) {
    const auto windows = positives(false, recipe.samples, kNeighbouring, random_.fork(kBoxes));
    std::vector<float> changes;
    for (const PositiveWindow& window : windows)
      changes.insert(changes.end(), window.change.begin(), window.change.end());
    proposer_.box_head =
        boost(windows, regression_problem(std::move(changes), 4),
              make_huber_regression(kHuberLimit), recipe, random_.fork(kBoxes).fork(1));
  }

  /// Held-out objects score far under the learnt ones, so they decide. Learnt ones are added in
  /// case the held-out ones are few and easy.
  void choose_thresholds() {
    const Random random = random_.fork(kChecking);
    std::vector<Trace> traces;
    for (const bool unseen : {false, true}) {
      const auto more =
          traces_of(proposer_.sequence,
                    positives(unseen, kTraces, kNearest, random.fork(unseen ? 1 : 0)), kTraces);
      traces.insert(traces.end(), more.begin(), more.end());
    }
    const std::vector<std::size_t> checked = data_.corpus().side(true);
    std::size_t objects = 0;
    for (const std::size_t picture : checked)
      objects += data_.corpus()[picture].held_out ? data_.instances_in(picture).size() : 0;
    const bool unsure = objects < kLeastHeldOut;

    proposer_.thresholds = prune(traces, INT16_MIN, kLoss);
    if (unsure) cap_thresholds(kMiningThreshold);
    proposer_ = stricter(proposer_, -0.5);
    const std::size_t views = std::min(checked.size(), kCheckedPictures);
    const MinedWindows mined =
        mine_windows(data_, levels_of(proposer_, {branch_.sizes.value().least, HUGE_VAL}),
                     {true, views, kFalseWindows * views}, random.fork(2), timer_);
    const std::size_t allowed = kFalseWindows * mined.views;
    const int last = mined.windows.size() >= allowed ? mined.windows[allowed - 1].total
                                                     : proposer_.thresholds.back();
    proposer_.thresholds = prune(traces, last, kLoss);
    if (unsure) cap_thresholds(std::min(last, kMiningThreshold));
    proposer_.thresholds.back() = static_cast<std::int16_t>(last);
  }

  void cap_thresholds(int highest) {
    for (std::int16_t& threshold : proposer_.thresholds)
      threshold = static_cast<std::int16_t>(std::min<int>(threshold, highest));
  }

  const BranchData& data_;
  const Branch& branch_;
  ChannelCascade& proposer_;
  const ChannelFeaturePool pool_;
  const Random random_;
  StepTimer& timer_;
  std::vector<std::vector<std::int8_t>> negatives_;
  SampleTable table_;
};

}  // namespace

void train_proposer(const BranchData& data, const Recipe& recipe, Random random, StepTimer& timer,
                    Branch& branch) {
  ProposerTrainer(data, random, timer, branch).run(recipe);
}

}  // namespace haarvest::channels
