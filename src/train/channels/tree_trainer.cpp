#include "train/channels/tree_trainer.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "boost/booster.h"
#include "boost/oblivious.h"

namespace haarvest::channels {
namespace {

/// A batch has so many times the features that each of its trees sees.
constexpr std::size_t kFeatureSurplus = 4;
/// The shares of them that are earlier winners, and that are those or their neighbours.
constexpr double kWinners = 0.12;
constexpr double kNearWinners = 0.35;
/// Added to each gradient's size, so that samples that are fitted well still come up.
constexpr double kLeastGradient = 0.02;

/// Keeps the trees that the boosting loop takes from it, in the form that a model stores.
class RecordingLearner final : public WeakLearner {
 public:
  explicit RecordingLearner(const TreeSettings& settings)
      : step_(1 / (settings.rate * settings.unit)),
        learner_({kTreeDepth, settings.smoothing, step_, settings.largest_leaf,
                  settings.leaf_bits > 0 ? 1 << settings.leaf_bits : 0}) {}

  std::shared_ptr<const WeakModel> fit(const FeatureSource& source,
                                       const Round& round) const override {
    return last_ = learner_.grow(source, round);
  }

  void append_last(Trees& trees) const {
    auto& tests = trees.tests.emplace_back();
    for (std::size_t i = 0; i < tests.size(); ++i) {
      const ObliviousTree::Test& test = last_->tests[i];
      tests[i] = {first_value(test.feature), second_value(test.feature),
                  static_cast<std::int8_t>(test.threshold - 1)};
    }
    for (const float leaf : last_->leaves) {
      trees.leaves.push_back(static_cast<std::int8_t>(std::lround(leaf / step_)));
    }
  }

 private:
  double step_;
  ObliviousLearner learner_;
  mutable std::shared_ptr<const ObliviousTree> last_;
};

/// The importance at which taking each sample with chance importance / bar, at most 1, gives about
/// `count`.
double bar_for(const std::vector<double>& importances, std::size_t count) {
  if (importances.size() <= count) return 0;
  double bar =
      std::accumulate(importances.begin(), importances.end(), 0.0) / static_cast<double>(count);
  for (int pass = 0; pass < 4; ++pass) {
    double sure = 0;
    double rest = 0;
    for (const double importance : importances) {
      sure += importance >= bar ? 1 : 0;
      rest += importance >= bar ? 0 : importance;
    }
    bar = rest / std::max(static_cast<double>(count) - sure, 1.0);
  }
  return bar;
}

}  // namespace

TreeTrainer::TreeTrainer(ChannelFeaturePool pool, std::shared_ptr<const Algorithm> algorithm,
                         const TreeSettings& settings, int outputs, Random random)
    : pool_(std::move(pool)),
      algorithm_(std::move(algorithm)),
      settings_(settings),
      random_(random),
      trees_{outputs} {}

void TreeTrainer::learn_from(const SampleTable& table, Problem problem) {
  table_ = &table;
  state_.problem = std::move(problem);
  state_.scores.assign(state_.problem.labels.size(), 0);
  table.add_scores(trees_, 0, 1.0 / settings_.unit, state_.scores);
}

std::vector<FeatureId> TreeTrainer::draw_features(Random& random) const {
  std::vector<FeatureId> features(kFeatureSurplus * settings_.features_per_tree);
  for (FeatureId& feature : features) {
    const double kind = trees_.empty() ? 1 : random.unit();
    if (kind >= kNearWinners) {
      feature = pool_.draw(random);
      continue;
    }
    const ValueTest& winner = trees_.tests[random.below(trees_.size())][random.below(kTreeDepth)];
    feature = feature_of(winner.first, winner.second);
    if (kind >= kWinners) feature = pool_.vary(feature, random);
  }
  return features;
}

std::vector<std::uint32_t> TreeTrainer::draw_samples(Random& random, Problem& part) const {
  const Problem& whole = state_.problem;
  const std::vector<double> weights = algorithm_->weights(state_);
  const std::vector<double> targets = algorithm_->targets(state_);
  std::vector<double> importances(table_->size());
  for (std::size_t i = 0; i < weights.size(); ++i) {
    importances[i / whole.width] += weights[i] * (std::abs(targets[i]) + kLeastGradient);
  }
  const double bar = bar_for(importances, settings_.working_set);
  std::vector<std::uint32_t> samples;
  part.width = whole.width;
  for (std::uint32_t sample = 0; sample < importances.size(); ++sample) {
    if (random.unit() * bar >= importances[sample]) continue;
    samples.push_back(sample);
    for (std::size_t i = sample * whole.width; i < (sample + 1) * whole.width; ++i) {
      part.labels.push_back(whole.labels[i]);
      part.priors.push_back(whole.priors[i] * std::max(bar / importances[sample], 1.0));
      part.start_scores.push_back(state_.scores[i]);
      if (!whole.targets.empty()) part.targets.push_back(whole.targets[i]);
    }
  }
  return samples;
}

void TreeTrainer::add_trees(int count, StepTimer& timer) {
  for (int added = 0; added < count && (trees_.empty() || timer.has_time()); added += kBatch) {
    timer.tick("boosting");
    add_batch();
  }
}

void TreeTrainer::add_batch() {
  const int first = trees_.size();
  Random random = random_.fork(first);
  Problem problem;
  std::vector<std::uint32_t> samples = draw_samples(random, problem);
  std::vector<FeatureId> features = draw_features(random);
  const WorkingSetSource source(*table_, std::move(samples), std::move(features),
                                settings_.features_per_tree, random.next());
  problem.features = &source;
  const RecordingLearner learner(settings_);
  Booster booster(std::move(problem), {.learning_rate = settings_.rate}, algorithm_, learner,
                  random.next());
  while (trees_.size() < first + kBatch && booster.step()) learner.append_last(trees_);
  trees_.tests.resize(first + kBatch);
  trees_.leaves.resize(trees_.tests.size() * kLeaves * trees_.outputs);
  table_->add_scores(trees_, first, 1.0 / settings_.unit, state_.scores);
}

}  // namespace haarvest::channels
