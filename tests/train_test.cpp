#include "train/integral/train.h"
#include "haarvest/samples.h"
#include "image/warp.h"
#include "model/provenance.h"
#include "options/words.h"
#include "propose/integral/reference_evaluator.h"
#include "propose/integral/routes.h"
#include "support/support.h"
#include "synthetic/synthetic.h"
#include "train/patch.h"

namespace haarvest {
namespace {

using Training = InFolder;

std::string text_of(const TrainResult& result) {
  return format_cascade(result.cascade.value(), ModelFormat::kJson);
}

/// Those that train Haar and LBP features.
std::vector<std::pair<std::string_view, Method>> integral_methods() {
  std::vector methods(kMethodNames.begin(), kMethodNames.end());
  std::erase_if(methods, [](const auto& entry) { return entry.second == Method::kBootstrap; });
  return methods;
}

Evaluation tested(const Cascade& cascade) {
  return evaluate(Detector(cascade), sign_scenes(30, 3), {});
}

/// Signs so faint in their clutter that a cascade needs many learners, and makes mistakes.
TrainingData hard_data(Size window) {
  TrainingData data{.negatives = clutter_scenes(30, 5)};
  for (GrayImage& crop : make_crops(std::vector{synthetic::sign(40)}, data.negatives, {},
                                    {.count = 1200, .size = window})) {
    const GrayImage veil = synthetic::clutter({60, 60}, data.positives.size());
    for (int y = 0; y < window.height; ++y) {
      for (int x = 0; x < window.width; ++x)
        crop.row(y)[x] = (crop.row(y)[x] + 3 * veil.row(2 * y)[2 * x]) / 4;
    }
    data.positives.push_back(Scene::of_crop(crop));
  }
  return data;
}

TEST_F(Training, EveryMethodAndAlgorithmFindsTheObjectCleanly) {
  // The threshold is set on a tenth of the backgrounds, which must be more than a few.
  const TrainingData data{sign_scenes(40, 1), clutter_scenes(100, 2)};
  for (const auto& [method_name, method] : integral_methods()) {
    for (const auto& [boost_name, algorithm] : kBoostingNames) {
      SCOPED_TRACE(std::string(method_name) + " " + std::string(boost_name));
      TrainOptions options = quick_options(method);
      options.boost.algorithm = algorithm;
      if (method != Method::kViolaJones && needs_whole_stages(algorithm)) {
        EXPECT_THAT(error_from([&] { train(data, options); }),
                    HasSubstr("use `method=viola-jones`"));
        EXPECT_EQ(plan_training(data, {.boost = {algorithm}}).method, Method::kViolaJones);
        continue;
      }
      const Evaluation e = tested(train(data, options).cascade.value());
      EXPECT_GE(e.at_score(e.threshold).found, 26);
      EXPECT_GE(e.at_false_detections(1).found, 25);
      EXPECT_GE(Evaluation::precision(e.at_score(e.threshold)), 0.85);
    }
  }
}

TEST_F(Training, OneThreadAndTwoWriteTheSameModel) {
  const TrainingData data = sign_data();
  for (const auto& [name, method] : integral_methods()) {
    TrainOptions options = quick_options(method);
    options.threads = 1;
    const std::string alone = text_of(train(data, options));
    options.threads = 2;
    EXPECT_EQ(text_of(train(data, options)), alone) << name;
    options.seed = 2;
    EXPECT_NE(text_of(train(data, options)), alone) << name;
  }
}

TEST_F(Training, StagesMeetTheirTargetsAndStopAtTheOverallOne) {
  TrainOptions options = quick_options(Method::kViolaJones);
  options.stage = {.hit_rate = 0.98, .false_alarm_rate = 0.4};
  options.target_false_alarm_rate = 0.01;
  const TrainResult result = train(hard_data(options.window), options);
  EXPECT_EQ(result.stop, StopReason::kTargetReached);
  EXPECT_GE(result.stages.size(), 3U);
  for (const StageReport& stage : result.stages) {
    EXPECT_GE(stage.hit_rate, 0.98 - 1e-9);
    EXPECT_TRUE(stage.false_alarm_rate <= 0.4 || stage.learners == 200);
  }
  ScanCounts fresh;
  Detector(result.cascade.value()).detect(synthetic::clutter({400, 400}, 77), {}, &fresh);
  EXPECT_LT(
      static_cast<double>(fresh.survivors.back()) / static_cast<double>(fresh.contrasty_windows),
      0.02);
}

TEST_F(Training, TheFastSearchIsAsGoodAsTheExactOne) {
  TrainOptions options{.window = {10, 10},
                       .jitter = Jitter::none(),
                       .stage = {0.98, 0.5, 4},
                       .validation_share = 0.4,
                       .positives = 700,
                       .negatives = 700};
  const TrainingData data = hard_data(options.window);
  std::array<double, 2> learners{};
  std::array<double, 2>
      errors{};  // Validation misses and false alarms, added over stages and seeds.
  for (const std::size_t exact : {0, 1}) {
    options.learner.exact = exact == 1;
    for (options.seed = 1; options.seed <= 2; ++options.seed) {
      for (const StageReport& stage : train(data, options).stages) {
        learners[exact] += stage.learners;
        errors[exact] += 1 - stage.hit_rate + stage.false_alarm_rate;
      }
    }
  }
  EXPECT_GT(learners[1], 16);  // More than two a stage, or the task shows nothing.
  EXPECT_LE(learners[0], 1.25 * learners[1]);
  EXPECT_LE(errors[0], 1.1 * errors[1]);
}

TEST_F(Training, APrefixCascadeLosesNoTrainingPositiveAndCanBeCutAgain) {
  TrainOptions options = quick_options(Method::kPrefix);
  options.jitter = Jitter::none();
  options.positives = 2000;
  options.validation_share = 0;
  options.learners = 80;
  options.psi = 0.7;
  options.min_deviation = 0;
  const TrainingData data = hard_data(options.window);
  const Cascade fine = train(data, options).cascade.value();
  options.psi = 0.3;
  const Cascade coarse = recut(fine, data, options).cascade.value();
  EXPECT_LT(coarse.integral()->stages.size(), fine.integral()->stages.size());
  EXPECT_EQ(coarse.integral()->stages.back().weak.back(),
            fine.integral()->stages.back().weak.back());
  for (const Cascade& cascade : {fine, coarse}) {
    ReferenceEvaluator evaluator(*cascade.integral());
    for (const Scene& scene : data.positives) {
      evaluator.set_window(*scene.pixels);
      // The last stage may have had to take the ordinary threshold.
      ASSERT_GE(evaluator.run(chain_of(*cascade.integral())).stages_passed,
                std::ssize(cascade.integral()->stages) - 1);
    }
  }
}

TEST_F(Training, WaldBoostChecksAfterEveryLearnerAndKeepsItsMissBudget) {
  TrainOptions options = quick_options(Method::kWaldBoost);
  options.miss_rate = 0.1;
  const TrainResult result = train(hard_data(options.window), options);
  const Cascade& cascade = result.cascade.value();
  EXPECT_EQ(std::ssize(cascade.integral()->stages), cascade.weak_count());
  EXPECT_FALSE(cascade.integral()->stages[1].restart);
  EXPECT_GE(result.stages.back().overall_hit_rate, 0.9);
  EXPECT_LT(result.stages.back().overall_false_alarm_rate, 0.2);
}

TEST_F(Training, AnnotatedScenesAloneAreEnoughAndObjectsAtTheEdgeAreFound) {
  const TrainResult result =
      train({sign_scenes(60, 1)},
            {.learners = 40, .positives = 2000, .negatives = 2000, .mining_effort = 0.2});
  const Cascade& cascade = result.cascade.value();
  EXPECT_NEAR(cascade.integral()->window.width, 24, 1);
  const Detector detector(cascade);
  int found = 0;
  for (const Scene& scene : sign_scenes(20, 4)) {
    Rect box = scene.objects({})[0];
    const int cut = box.x + box.width / 8;
    const GrayView rest =
        scene.pixels->view().crop({cut, 0, scene.pixels->width() - cut, scene.pixels->height()});
    box.x -= cut;
    const auto hits = detector.detect(rest);
    found += hits.size() == 1 && overlap(hits[0].box, box) >= 0.5 ? 1 : 0;
  }
  EXPECT_GE(found, 16);
}

TEST_F(Training, DimObjectsLowerTheFlatLimitUnlessOpenCvWillRunIt) {
  TrainingData data = sign_data();
  for (std::vector<Scene>* scenes : {&data.positives, &data.negatives}) {
    for (Scene& scene : *scenes) {
      GrayImage dim = *scene.pixels;
      for (std::int64_t i = 0; i < dim.size().area(); ++i) dim.row(0)[i] /= 12;
      scene.pixels = std::make_shared<Picture>(dim);
    }
  }
  TrainOptions options = quick_options(Method::kViolaJones);
  const Cascade cascade = train(data, options).cascade.value();
  EXPECT_LT(cascade.integral()->min_deviation, 3);
  EXPECT_GE(evaluate(Detector(cascade), data.positives, {}).at_false_detections(2).found, 36);
  options.format = ModelFormat::kOpenCv;
  EXPECT_THAT(error_from([&] { train(data, options); }), HasSubstr("flat"));
}

TEST_F(Training, AlwaysEndsAndSaysWhy) {
  const TrainOptions options = quick_options(Method::kViolaJones);
  TrainingData easy{{Scene::of_crop(synthetic::sign(30).gray)}, clutter_scenes(1, 1, {40, 40})};
  const TrainResult result = train(easy, options);
  EXPECT_EQ(result.stop, StopReason::kOutOfNegatives);
  EXPECT_THAT(result.advice, testing::Contains(HasSubstr("More backgrounds")));

  easy.negatives = {Scene::of(GrayImage({100, 100}, 200))};
  EXPECT_THAT(error_from([&] { train(easy, options); }), HasSubstr("every background is blank"));
  easy.negatives = {Scene::of(synthetic::sign(9).gray)};
  EXPECT_THAT(error_from([&] { train(easy, options); }),
              HasSubstr("smaller than the 14x14 window"));
  easy.negatives = {};
  EXPECT_THAT(error_from([&] { train(easy, options); }), HasSubstr("`data.negatives`"));

  TrainingData alike{.negatives = clutter_scenes(20, 1)};
  for (const Scene& scene : clutter_scenes(600, 9, {60, 60}))
    alike.positives.push_back(
        Scene::of_crop(GrayImage(scene.pixels->view().crop({20, 20, 20, 20}))));
  TrainOptions few = options;
  few.stage.learners = 5;
  few.stage.hit_rate = 1;
  EXPECT_THAT(error_from([&] { train(alike, few); }), HasSubstr("no feature tells"));
}

TEST_F(Training, ResumingFromAnyStepEqualsAnUnbrokenRun) {
  for (const auto& [name, method] : integral_methods()) {
    SCOPED_TRACE(name);
    TrainOptions options = quick_options(method);
    if (method == Method::kViolaJones) options.stage = {0.98, 0.5, 5};
    const TrainingData data = hard_data(options.window);
    int ticks = 0;
    const std::string unbroken = text_of(
        train(data, options, {.progress = [&](const TrainProgress&) { return ++ticks > 0; }}));
    options.checkpoint = folder_ / name;
    options.checkpoint_seconds = 0;
    options.resume = true;
    int left = 0;
    const TrainCallbacks impatient{.progress = [&](const TrainProgress&) { return left-- > 0; }};
    int breaks = 0;
    for (;; ++breaks) {
      left = ticks / 2 + 5 * breaks;
      const TrainResult result = train(data, options, impatient);
      if (result.stop == StopReason::kCancelled) continue;
      EXPECT_EQ(text_of(result), unbroken);
      break;
    }
    EXPECT_GE(breaks, 1);
  }
}

TEST_F(Training, RecalibrationReachesARecallOrASpeed) {
  const Cascade cascade = train(sign_data(), quick_options(Method::kViolaJones)).cascade.value();
  const Cascade strict(*cascade.integral(), {.min_score = 1e6});
  const std::vector<Scene> scenes = sign_scenes(30, 3);
  const Recalibration for_recall = recalibrate(strict, scenes, {}, {.recall = 0.9});
  EXPECT_EQ(for_recall.before.at_score(for_recall.before.threshold).found, 0);
  const Evaluation again = tested(for_recall.cascade);
  EXPECT_GE(again.at_score(again.threshold).found, 27);

  const double wanted = 0.93 * tested(cascade).counts.weak_per_window();
  EXPECT_LE(tested(recalibrate(cascade, scenes, {}, {.weak_per_window = wanted}).cascade)
                .counts.weak_per_window(),
            wanted);
  EXPECT_THAT(error_from([&] { recalibrate(cascade, scenes, {}, {.weak_per_window = 0.1}); }),
              HasSubstr("needs at least"));
}

TEST_F(Training, ACropIsScoredEvenWhenRejected) {
  const Detector detector(train(sign_data(), quick_options(Method::kViolaJones)).cascade.value());
  const Scene scene = sign_scenes(1, 8)[0];
  const CropScore object = detector.score_crop(scene.pixels->view().crop(scene.objects({})[0]));
  const CropScore clutter = detector.score_crop(synthetic::clutter({40, 40}, 1));
  EXPECT_TRUE(object.accepted && object.score > 0);
  EXPECT_TRUE(!clutter.accepted && clutter.score < 0);
  EXPECT_TRUE(detector.score_crop(GrayImage({40, 40}, 9)).flat);
}

TEST_F(Training, CuttingAgainKeepsTheExtentAndTheAccountOfTheLearners) {
  TrainOptions options = quick_options(Method::kWaldBoost);
  options.window = {24, 8};
  options.learners = 8;
  options.learner.depth = 2;
  options.boost.learning_rate = 0.5;
  options.jitter.rotation = 40;
  const TrainingData data = sign_data();
  const Cascade trained = train(data, options).cascade.value();
  const Cascade cut =
      recut(trained, data, {.psi = 0.5, .positives = 400, .negatives = 400, .mining_effort = 0.1})
          .cascade.value();
  ASSERT_FALSE(trained.integral()->extent.empty());
  EXPECT_EQ(cut.integral()->extent, trained.integral()->extent);
  for (const char* name :
       {"learner", "depth", "bins", "learning_rate", "jitter", "positive_samples"})
    EXPECT_EQ(note_of(cut->provenance, name), note_of(trained->provenance, name)) << name;
  EXPECT_EQ(note_of(cut->provenance, "method"), "prefix");
  EXPECT_EQ(note_of(cut->provenance, "psi"), "0.5");
  EXPECT_EQ(note_of(cut->provenance, "miss_rate"), "");
  EXPECT_EQ(note_of(cut->provenance, "cut_positive_samples"), "400");
}

/// A user's own weak model: whether a feature is above 0.
struct SignOf final : WeakModel {
  FeatureId feature = 0;
  std::vector<float> outputs;
  bool has_form = true;

  void evaluate(const FeatureSource& source, std::span<float> results) const override {
    source.compute(feature, results);
    for (float& result : results) result = outputs[result < 0 ? 0 : 1];
  }
  std::vector<FeatureUse> features() const override { return {{feature, 1}}; }
  std::string type() const override { return "sign"; }
  std::optional<WeakClassifier> as_weak_classifier() const override {
    if (!has_form) return std::nullopt;
    return WeakClassifier{.nodes = {{.feature = 0, .threshold = 0}}, .outputs = outputs};
  }
};

struct SignLearner final : WeakLearner {
  bool has_form = true;

  std::shared_ptr<const WeakModel> fit(const FeatureSource& source,
                                       const Round& round) const override {
    const auto best = std::make_shared<SignOf>();
    best->has_form = has_form;
    double best_merit = -HUGE_VAL;
    std::vector<float> values(source.sample_count());
    for (const FeatureId feature : source.candidates(round)) {
      source.compute(feature, values);
      std::array<Sums, 2> sides;
      for (std::size_t i = 0; i < values.size(); ++i)
        sides[values[i] < 0 ? 0 : 1] += round.moments[i];
      if (round.criterion->merit(sides) <= best_merit) continue;
      best_merit = round.criterion->merit(sides);
      best->feature = feature;
      best->outputs = {static_cast<float>(round.criterion->output(sides[0])),
                       static_cast<float>(round.criterion->output(sides[1]))};
    }
    return best;
  }
};

TEST_F(Training, AUsersOwnLearnerReachesASavedDetector) {
  const auto learner = std::make_shared<SignLearner>();
  TrainOptions options = quick_options(Method::kWaldBoost);
  options.custom_learner = learner;
  options.learners = 60;
  const Cascade cascade = parse_cascade(text_of(train(sign_data(), options)));
  for (const Stage& stage : cascade.integral()->stages)
    EXPECT_EQ(stage.weak.at(0).nodes.at(0).threshold, 0);
  EXPECT_EQ(note_of(cascade->provenance, "learner"), "custom");
  EXPECT_GE(tested(cascade).at_false_detections(3).found, 25);
  learner->has_form = false;
  EXPECT_THAT(error_from([&] { train(sign_data(), options); }),
              AllOf(HasSubstr("type sign"), HasSubstr("as_weak_classifier")));
}

/// Signs that show through their clutter so faintly that every part of training counts.
std::vector<Scene> veiled_scenes(int count, std::uint64_t seed) {
  std::vector<Scene> scenes = sign_scenes(count, seed);
  for (int i = 0; i < count; ++i) {
    GrayImage picture = *scenes[i].pixels;
    const GrayImage veil = synthetic::clutter(picture.size(), 5000 * seed + i);
    for (std::int64_t p = 0; p < picture.size().area(); ++p)
      picture.row(0)[p] = (picture.row(0)[p] + 2 * veil.row(0)[p]) / 3;
    scenes[i].pixels = std::make_shared<Picture>(picture);
  }
  return scenes;
}

TEST_F(Training, APoorModelIsCalledPoorWithItsLikeliestCause) {
  TrainOptions options = quick_options(Method::kWaldBoost);
  options.window = {20, 20};
  options.learners = 96;
  const TrainResult good = train(sign_data(), options);
  EXPECT_EQ(good.quality, Quality::kUsable) << good.advice.at(0);
  EXPECT_EQ(good.held_out.value().scenes, 5U);

  options.learners = 1;
  const TrainResult brief = train(sign_data(), options);
  EXPECT_EQ(brief.quality, Quality::kPoor);
  EXPECT_THAT(brief.advice.at(0), AllOf(HasSubstr("too short"), HasSubstr("`learners`")));

  TrainingData nothing{clutter_scenes(40, 3)};
  for (Scene& scene : nothing.positives) scene.annotations.push_back({60, 40, 30, 30});
  options.learners = 40;
  const TrainResult hopeless = train(nothing, options);
  EXPECT_EQ(hopeless.quality, Quality::kPoor);
  EXPECT_LT(hopeless.held_out.value().map50(), 0.3);
  EXPECT_THAT(hopeless.advice.at(0), HasSubstr("--features channels"));
}

// The limits lie a little beyond what several seeds give. Tighten them when training improves.
TEST_F(Training, IsNoWorseThanItWasOnFaintObjects) {
  struct Case {
    FeatureType features;
    double least_precision;
    double most_weak_per_window;
  };
  const TrainingData data{veiled_scenes(150, 1)};
  for (const Case& c : {Case{FeatureType::kHaar, 0.8, 9}, Case{FeatureType::kLbp, 0.55, 15}}) {
    TrainOptions options{.window = {16, 16},
                         .features = c.features,
                         .learners = 64,
                         .positives = 2000,
                         .negatives = 2000,
                         .mining_effort = 0.05};
    const Evaluation e =
        evaluate(Detector(train(data, options).cascade.value()), veiled_scenes(100, 2), {});
    EXPECT_GE(e.average_precision(), c.least_precision);
    EXPECT_LE(e.counts.weak_per_window(), c.most_weak_per_window);
  }
}

TEST(Window, TakesTheBoxesShapeAndNoMorePixelsThanTheyHave) {
  EXPECT_EQ(choose_window({{100, 100}, {300, 290}, {80, 80}}), (Size{24, 24}));
  EXPECT_EQ(choose_window({{112, 24}}), (Size{51, 11}));
  EXPECT_EQ(choose_window({{40, 100}}), (Size{15, 38}));
  EXPECT_EQ(choose_window({{16, 16}}), (Size{16, 16}));
}

TEST(Jitter, TakesTheRealMarginButNotANeighbouringTile) {
  GrayImage strip({60, 40}, 200);
  paste(GrayImage({20, 20}, 50), 20, 10, strip);
  const Rect box{20, 10, 20, 20};
  const Jitter shifts{.shift = 3, .scale = 0, .rotation = 0, .light = 0};
  const auto brightest_in_middle_row = [&](const std::vector<Rect>& objects) {
    const Patch patch = cut_patch(strip, box, objects, {20, 20}, shifts);
    std::uint8_t brightest = 0;
    for (int seed = 0; seed < 10; ++seed) {
      const GrayImage sample = jittered(patch, {20, 20}, shifts, false, {}, Random(seed));
      brightest = std::max(brightest, *std::max_element(sample.row(10), sample.row(10) + 20));
    }
    return brightest;
  };
  EXPECT_EQ(brightest_in_middle_row({box}), 200);
  EXPECT_EQ(brightest_in_middle_row({{0, 10, 20, 20}, box, {40, 10, 20, 20}}), 50);
}

}  // namespace
}  // namespace haarvest
