#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/parallel.h"
#include "boost/wald.h"
#include "image/warp.h"
#include "propose/integral/reference_evaluator.h"
#include "support/support.h"
#include "synthetic/synthetic.h"
#include "train/integral/cut_rules.h"
#include "train/integral/default_threshold.h"
#include "train/integral/working_set.h"

namespace haarvest {
namespace {

std::vector<double> bell(int count, double mean, Random& random) {
  std::vector<double> values(count);
  for (double& value : values) value = mean + random.bell();
  return values;
}

double share_under(const std::vector<double>& values, double limit) {
  return static_cast<double>(std::count_if(values.begin(), values.end(),
                                           [&](double value) { return value < limit; })) /
         static_cast<double>(values.size());
}

TEST(PrefixRule, CutsUnderTheLeastPositiveOnceFewEnoughNegativesPass) {
  const ScoreDistributions scores{.positives = {5, 2, 3},
                                  .validation_negatives = {0, 1, 1.5, 2, 4}};
  const auto threshold = [&](double psi) {
    return make_cut_rule({.method = Method::kPrefix, .psi = psi})->threshold(scores);
  };
  EXPECT_THAT(threshold(0.4).value(), AllOf(testing::Gt(1.99), testing::Lt(2)));
  EXPECT_FALSE(threshold(0.39));
}

struct Survivors {
  double positives = 1;
  double negatives = 1;
};

/// The shares of each class that a rule leaves, when each learner moves them `gain` apart.
Survivors after_a_sequence(const CutRule& rule, double gain) {
  Random random(1);
  ScoreDistributions scores;
  for (scores.learners = 1; scores.learners <= 200; ++scores.learners) {
    scores.validation_positives = bell(1000, gain, random);
    scores.validation_negatives = bell(1000, 0, random);
    const double threshold = rule.threshold(scores).value();
    scores.positive_share *= 1 - share_under(scores.validation_positives, threshold);
    scores.negative_share *=
        std::max(1 - share_under(scores.validation_negatives, threshold), 1e-3);
  }
  return {scores.positive_share, scores.negative_share};
}

TEST(WaldRule, RejectsEasyNegativesWithinItsBudget) {
  const Survivors left = after_a_sequence(*make_cut_rule({.miss_rate = 0.1}), 2.5);
  EXPECT_GE(left.positives, 0.9);
  EXPECT_LT(left.negatives, 1e-4);
}

TEST(WaldRule, OnHardDataKeepsRejectingUnlessItsBudgetWasGiven) {
  const Survivors bound =
      after_a_sequence(*make_cut_rule({.miss_rate = 0.2, .miss_rate_was_given = true}), 0.7);
  EXPECT_GE(bound.positives, 0.8);
  EXPECT_GT(bound.negatives, 0.2);
  const Survivors paced = after_a_sequence(*make_cut_rule({.miss_rate = 0.2}), 0.7);
  EXPECT_GE(paced.positives, 0.24);
  EXPECT_LT(paced.negatives, 0.02);
  // With nothing to tell them apart, it still leaves some objects.
  EXPECT_GE(after_a_sequence(*make_cut_rule({.miss_rate = 0.2}), 0).positives, 0.24);
}

TEST(WaldThreshold, CountsEveryPositiveThatTies) {
  // Rejecting the lower value takes nine negatives in ten, and one positive in ten.
  std::vector<double> positives(1000, 1);
  std::vector<double> negatives(1000, 0);
  std::fill_n(positives.begin(), 100, 0);
  std::fill_n(negatives.begin(), 100, 1);
  EXPECT_GT(wald_threshold(positives, negatives, 8), 0);
  EXPECT_EQ(wald_threshold(positives, negatives, 10), -HUGE_VAL);
}

TEST(WorkingSet, StandsForItsPoolAndTakesEveryHeavySample) {
  for_all_seeds(10, [](Random& random) {
    const int label = random.chance(0.5) ? 1 : -1;
    Samples pool(3000);
    for (Sample& sample : pool) sample.total = 2 * random.bell();
    const auto weight_of = [&](const Sample& sample) { return std::exp(-label * sample.total); };
    double total = 0;
    double total_of_squares = 0;
    for (const Sample& sample : pool) {
      total += weight_of(sample);
      total_of_squares += weight_of(sample) * sample.total * sample.total;
    }
    const WorkingSet set = draw_working_set(select(pool, false), label, 500, random);
    EXPECT_NEAR(std::ssize(set.samples), 500, 1);
    EXPECT_NEAR(set.log_mean_weight, std::log(total / 3000), 1e-9);
    double squares = 0;
    for (std::size_t i = 0; i < set.samples.size(); ++i)
      squares += set.weights[i] * std::pow(set.samples[i]->total, 2);
    EXPECT_NEAR(squares / std::accumulate(set.weights.begin(), set.weights.end(), 0.0),
                total_of_squares / total, 0.03 * total_of_squares / total);
    for (const Sample& sample : pool) {
      if (weight_of(sample) < total / 500) continue;
      EXPECT_THAT(set.samples, testing::Contains(&sample));
    }
    EXPECT_EQ(draw_working_set(select(pool, false), label, 3000, random).samples.size(), 3000U);
  });
}

TEST(DefaultThreshold, AllowsOneFalseDetectionInTwentyMegapixelsWithinLimits) {
  const std::vector<double> objects{900, 0, 600, 300, 1200};
  EXPECT_FLOAT_EQ(default_threshold({objects, {100, 250, 40, 200}, 45e6}), 105);
  EXPECT_FLOAT_EQ(default_threshold({objects, {100, 250, 40, 200}, 1e6}), 262.5);
  EXPECT_FLOAT_EQ(default_threshold({objects, {}, 1e6}), 20);
  EXPECT_FLOAT_EQ(default_threshold({objects, {5000}, 1e6}), 300);
  EXPECT_DOUBLE_EQ(HeldOutScores{objects}.recall_at(600), 0.6);
  EXPECT_DOUBLE_EQ(HeldOutScores{objects}.recall_at(0), 0.8);
}

class Mining : public testing::Test {
 protected:
  MiningState mine(const std::vector<Scene>& scenes, const IntegralCascade& cascade,
                   std::size_t wanted, int threads = 1) {
    const TrainingData data{.positives = {Scene::of_crop(GrayImage({8, 8}))}, .negatives = scenes};
    Corpus corpus(data, {}, monitor_);
    const CascadePlan plan{.window = cascade.window, .validation_share = 0.1, .mining_effort = 0.2};
    const Backgrounds backgrounds(corpus, plan, SIZE_MAX, monitor_);
    const Miner miner(backgrounds, plan);
    MiningState state;
    with_threads(threads, [&] { miner.top_up(state, cascade, wanted, miner.budget(), monitor_); });
    return state;
  }

  const TrainCallbacks callbacks_{};
  ProgressMonitor monitor_{callbacks_, 0};
};

TEST_F(Mining, GivesWhatTheCascadeAcceptsAtTheRateThatTheDetectorSees) {
  TrainOptions options = quick_options(Method::kWaldBoost);
  options.learners = 2;
  const Cascade cascade = train(sign_data(), options).cascade.value();
  const std::vector<Scene> scenes = clutter_scenes(30, 7);
  const MiningState state = mine(scenes, *cascade.integral(), 1500);
  EXPECT_GE(select(state.negatives, false).size(), 1500U);
  EXPECT_GE(select(state.negatives, true).size(), 40U);
  ReferenceEvaluator evaluator(*cascade.integral());
  for (const Sample& sample : state.negatives) {
    evaluator.set_window(sample.crop);
    const WindowResult result = evaluator.run(chain_of(*cascade.integral()));
    ASSERT_TRUE(result.accepted);
    ASSERT_EQ(result.total, sample.total);
  }
  ScanCounts counts;
  for (const Scene& scene : scenes) Detector(cascade).detect(*scene.pixels, {}, &counts);
  const double seen =
      static_cast<double>(counts.survivors.back()) / static_cast<double>(counts.contrasty_windows);
  EXPECT_NEAR(state.acceptance, seen, 0.4 * seen);

  const MiningState shared = mine(scenes, *cascade.integral(), 1500, 2);
  ASSERT_EQ(shared.negatives.size(), state.negatives.size());
  for (std::size_t i = 0; i < state.negatives.size(); ++i)
    ASSERT_EQ(shared.negatives[i].crop, state.negatives[i].crop);
}

TEST_F(Mining, TakesNoWindowThatIsOnAnObject) {
  // The object alone is white, and a window that overlaps it by a quarter is a quarter white.
  Random random(1);
  GrayImage picture = noise({90, 70}, random);
  for (std::int64_t i = 0; i < picture.size().area(); ++i) picture.row(0)[i] /= 3;
  paste(GrayImage({14, 14}, 255), 20, 30, picture);
  const auto whitest = [&](const std::vector<Rect>& objects) {
    std::ptrdiff_t most = 0;
    for (const Sample& sample :
         mine({Scene::of(picture, objects)}, {.window = {14, 14}}, 8000).negatives) {
      most = std::max(most, std::count(sample.crop.row(0), sample.crop.row(14), 255));
    }
    return static_cast<double>(most) / (14 * 14);
  };
  EXPECT_GT(whitest({}), 0.7);
  EXPECT_LT(whitest({{20, 30, 14, 14}}), 0.5);
}

TEST_F(Mining, EndsWithItsBudgetWhenNothingPasses) {
  Random random(1);
  IntegralCascade cascade = random_cascade({}, random);
  cascade.stages[0].threshold = 1000;
  const MiningState state = mine(clutter_scenes(2, 1), cascade, 100);
  EXPECT_TRUE(state.negatives.empty());
  EXPECT_LT(state.acceptance, 1e-4);
}

}  // namespace

}  // namespace haarvest
