#include "haarvest/evaluate.h"
#include "image/turned_box.h"
#include "support/channels.h"
#include "synthetic/synthetic.h"
#include "train/channels/grouping.h"
#include "train/channels/window_miner.h"
#include "train/judge/calibration.h"
#include "train/judge/verdict.h"
#include "train/plan.h"

namespace haarvest {
namespace {

using testing::ElementsAre;

Evaluation tested_on(const TrainResult& result, const std::vector<Scene>& scenes,
                     const EvaluateOptions& options = {}) {
  return evaluate(Detector(*result.cascade), scenes, {}, options);
}

std::string saved(const TrainResult& result) {
  return format_cascade(*result.cascade, ModelFormat::kJson);
}

std::vector<Scene> in_gray(std::vector<Scene> scenes) {
  for (Scene& scene : scenes)
    scene.pixels = std::make_shared<const Picture>(GrayImage(*scene.pixels));
  return scenes;
}

TEST(ChannelTraining, FindsThreeClassesWithTightBoxesAndHonestConfidences) {
  const TrainResult result = train(street_data(), quick_channel_options());
  const Cascade& model = *result.cascade;
  EXPECT_THAT(model->classes, ElementsAre("ahead", "light", "stop"));
  ASSERT_EQ(model.branches().size(), 2U);
  EXPECT_THAT(model.branches()[0].classes, ElementsAre(0, 2));
  EXPECT_EQ(result.quality, Quality::kUsable);
  EXPECT_GT(result.held_out->map50(), 0.9);

  const std::vector<Scene> scenes = street_scenes(40, 900);
  const Evaluation evaluation = tested_on(result, scenes);
  EXPECT_GT(evaluation.map50(), 0.95);
  EXPECT_GT(evaluation.map50_95(), 0.7);
  EXPECT_GT(evaluation.f1(evaluation.at_score(model->min_score)), 0.92);
  double expected = 0;
  for (const Candidate& candidate : evaluation.candidates) expected += candidate.detection.score;
  EXPECT_NEAR(expected, evaluation.at_score(0).found,
              0.15 * static_cast<double>(evaluation.objects.size()));
}

TEST(ChannelTraining, WithNothingHeldOutTheScanStillPassesNewObjects) {
  const TrainResult result = train({.positives = street_scenes(6, 100)}, quick_channel_options());
  EXPECT_FALSE(result.held_out);
  for (const Branch& branch : result.cascade->branches()) {
    const std::vector<std::int16_t>& thresholds = branch.channel_cascade().thresholds;
    EXPECT_THAT(std::vector(thresholds.begin(), thresholds.end() - 1),
                testing::Each(testing::Lt(0)));
  }
  EXPECT_GT(tested_on(result, street_scenes(30, 900)).map50(), 0.7);
}

TEST(ChannelTraining, TrainsOnGrayPicturesAndMergesClasses) {
  TrainOptions options = quick_channel_options();
  options.one_class = true;
  const TrainResult result = train({.positives = in_gray(street_scenes(60, 100))}, options);
  EXPECT_TRUE((*result.cascade)->classes.empty());
  EXPECT_FALSE(Detector(*result.cascade).uses_colour());
  EXPECT_GT(tested_on(result, street_scenes(30, 900)).map50(), 0.8);
}

TEST(ChannelTraining, TellsClassesApartByColourAloneAndThenRefusesGray) {
  // Two marks of one brightness, where gray pictures show nothing at all.
  const auto scenes = [](int count, Random random) {
    std::vector<Scene> all;
    for (int i = 0; i < count; ++i) {
      Picture picture = synthetic::clutter({128, 96}, random.next());
      picture.cb = picture.cr = GrayImage(picture.size(), 128);
      const int side = 20 + random.below(20);
      const Rect box{random.below(128 - side), random.below(96 - side), side, side};
      paste(GrayImage(box.size(), 190), box.x, box.y, i % 2 == 0 ? picture.cb : picture.cr);
      all.push_back(Scene::of(picture, {box}));
      all.back().annotations[0].name = i % 2 == 0 ? "blue" : "red";
    }
    return all;
  };
  const TrainResult result = train({.positives = scenes(40, Random(1))}, quick_channel_options());
  EXPECT_GT(tested_on(result, scenes(20, Random(2))).map50(), 0.95);
  EXPECT_THAT(error_from([&] { Detector(*result.cascade).detect(GrayImage({64, 64})); }),
              HasSubstr("this picture is gray"));
}

TEST(ChannelTraining, FindsObjectsOfEightPixels) {
  const auto only_signs = [](std::vector<Scene> scenes) {
    for (Scene& scene : scenes)
      std::erase_if(scene.annotations, [](const Annotation& box) { return box.name != "stop"; });
    return scenes;
  };
  const TrainResult result =
      train({.positives = only_signs(street_scenes(100, 100, 8))}, quick_channel_options());
  int tiny = 0;
  int found = 0;
  for (const LabelledObject& object :
       tested_on(result, only_signs(street_scenes(120, 900, 8))).objects) {
    tiny += object.box.height <= 9 ? 1 : 0;
    found +=
        object.box.height <= 9 && object.score.value_or(0) >= (*result.cascade)->min_score ? 1 : 0;
  }
  ASSERT_GT(tiny, 12);
  EXPECT_GT(found, tiny * 7 / 10);
}

/// A pale card with a dark spot, turned by up to so many degrees.
std::vector<Scene> card_scenes(int count, double degrees, Random random) {
  std::vector<Scene> scenes;
  for (int i = 0; i < count; ++i) {
    GrayImage picture = synthetic::clutter({128, 128}, random.next());
    const int side = 36 + random.below(24);
    const TurnedBox card{{40 + random.below(20), 30 + random.below(10), side * 6 / 10, side},
                         random.within(degrees)};
    const Homography to_card = Homography::shift(-centre_of(card.box).x, -centre_of(card.box).y)
                                   .then(Homography::turn(-radians(card.degrees)));
    for (int at = 0; at < 128 * 128; ++at) {
      const Point p = to_card({at % 128 + 0.5, (at - at % 128) / 128.0 + 0.5});
      const bool inside = 2 * std::abs(p.x) < card.box.width && 2 * std::abs(p.y) < side;
      picture.row(0)[at] = !inside                             ? picture.row(0)[at] * 3 / 4
                           : std::hypot(p.x, p.y) < side / 7.0 ? 20
                                                               : 245;
    }
    scenes.push_back(Scene::of(picture, {card.bounds()}));
  }
  return scenes;
}

TEST(ChannelTraining, LearnsAnyAngleWithTrueBoxesFromUprightObjects) {
  TrainOptions options = quick_channel_options();
  options.jitter.rotation = 180;
  const Evaluation turned = tested_on(train({.positives = card_scenes(40, 0, Random(1))}, options),
                                      card_scenes(40, 180, Random(2)));
  EXPECT_GT(turned.map50(), 0.95);
  EXPECT_GT(turned.map50_95(), 0.7);
}

TEST(ChannelTraining, CallsAModelPoorWhenTheBoxesMeanNothing) {
  TrainingData data = street_data();
  Random random(1);
  for (Scene& scene : data.positives)
    scene.annotations = {{random.between(0, 120), random.between(0, 80), 36, 36}};
  const TrainResult result = train(data, quick_channel_options());
  EXPECT_EQ(result.quality, Quality::kPoor);
  EXPECT_THAT(result.advice.front(),
              AllOf(HasSubstr("likeliest cause"), HasSubstr("haarvest eval")));
}

TEST(ChannelTraining, BlamesTheLabelsOnlyIfObjectsLackBoxes) {
  TrainOptions options = quick_channel_options();
  options.one_class = true;
  options.validation_share = 0.4;
  TrainingData data{.positives = street_scenes(80, 100)};
  EXPECT_THAT(train(data, options).advice, testing::Each(testing::Not(HasSubstr("missing boxes"))));
  Random random(1);
  for (Scene& scene : data.positives)
    std::erase_if(scene.annotations, [&](const Annotation&) { return random.chance(0.45); });
  const TrainResult result = train(data, options);
  EXPECT_NE(result.quality, Quality::kUsable);
  EXPECT_THAT(result.advice.at(0), HasSubstr("missing boxes"));
}

TEST(ChannelTraining, ItsFiguresAreThoseOfEvalAtItsThreshold) {
  TrainingData data = street_data();
  data.validation = street_scenes(30, 500, 14);
  const TrainResult result = train(data, quick_channel_options());
  const Evaluation again = tested_on(result, data.validation);
  for (std::size_t i = 0; i < again.classes.size(); ++i) {
    const ClassEvaluation& own = result.held_out->classes.at(i);
    EXPECT_EQ(own.at_threshold.found, again.classes[i].at_threshold.found);
    EXPECT_EQ(own.at_threshold.false_detections, again.classes[i].at_threshold.false_detections);
    EXPECT_EQ(own.uncapped_ap50_95, again.classes[i].uncapped_ap50_95);
  }
}

TEST(Verdict, MissingAThirdOfTheObjectsIsOnlyFairAndACrowdIsNotPoor) {
  const auto quality = [](int found, double capped_ap50) {
    return quality_of(Evaluation{.classes = {{.objects = 300,
                                              .at_threshold = {0.4, found, 3},
                                              .ap50 = capped_ap50,
                                              .uncapped_ap50 = 0.9}}});
  };
  EXPECT_EQ(quality(198, 0.9), Quality::kFair);
  EXPECT_EQ(quality(299, 0.3), Quality::kUsable);
}

TEST(Verdict, IsNotReadyWithAClassThatWasNotMeasured) {
  const TrainCallbacks callbacks;
  ProgressMonitor monitor(callbacks, 0);
  const TrainingData data = street_data();
  Random random(1);
  TrainResult result{.cascade = random_channel_model(random)};
  result.held_out = Evaluation{
      .classes = {
          {.name = "common", .objects = 50, .at_threshold = {0.4, 50, 0}, .uncapped_ap50 = 1},
          {.name = "rare"}}};
  result.quality = quality_of(*result.held_out, Corpus(data, {}, monitor));
  EXPECT_THAT(closing_lines(result, "").back(), HasSubstr("was not measured on rare"));
}

TEST(ChannelTraining, SaysSoWhenNothingCanBeHeldOut) {
  const TrainResult result = train({.positives = street_scenes(4, 100)}, quick_channel_options());
  EXPECT_EQ(result.quality, Quality::kUnmeasured);
  EXPECT_FALSE(result.held_out.has_value());
  EXPECT_TRUE(tested_on(result, street_scenes(4, 100)).seems_learnt);
  const Evaluation evaluation = tested_on(result, street_scenes(10, 900));
  EXPECT_FALSE(evaluation.seems_learnt);
  EXPECT_GT(evaluation.curve.front().min_score, 0.6);
  EXPECT_LE(evaluation.curve.front().min_score, 0.8);
}

TEST(ChannelTraining, IsChosenForScenesButNotForCropsOrOtherMethodsOptions) {
  const auto chosen = [](const TrainingData& data, const TrainOptions& options) {
    return plan_training(data, options).features;
  };
  const TrainingData scenes{.positives = street_scenes(3, 1)};
  EXPECT_EQ(chosen(scenes, {}), FeatureType::kChannels);
  EXPECT_EQ(chosen({.positives = {Scene::of_crop(*scenes.positives[0].pixels)}}, {}),
            FeatureType::kHaar);
  EXPECT_EQ(chosen(scenes, {.window = {24, 24}}), FeatureType::kHaar);
  EXPECT_EQ(chosen(scenes, {.format = ModelFormat::kOpenCv}), FeatureType::kHaar);
  EXPECT_THAT(
      error_from([&] { train(scenes, {.window = {24, 24}, .features = FeatureType::kChannels}); }),
      HasSubstr("`window` means nothing"));
  EXPECT_THAT(error_from([&] { train(scenes, {.memory_megabytes = 50}); }),
              HasSubstr("needs about"));
}

TEST(ChannelTraining, GroupsLikeClassesUnlessTheyLieOnEachOther) {
  const auto groups_with = [](double rider_x) {
    TrainingData data{.positives = street_scenes(3, 1)};
    for (Scene& scene : data.positives) {
      scene.annotations = {{10, 10, 40, 40, false, false, "bicycle"},
                           {rider_x, 12, 40, 42, false, false, "rider"}};
    }
    const TrainCallbacks callbacks;
    ProgressMonitor monitor(callbacks, 0);
    return channels::plan_branches({data, {}, monitor}, false).size();
  };
  EXPECT_EQ(groups_with(90), 1U);
  EXPECT_EQ(groups_with(16), 2U);
}

TEST(ChannelTraining, MinesTheWindowsThatDetectionPasses) {
  using namespace channels;
  const TrainingData data{.positives = street_scenes(4, 1)};
  const TrainCallbacks callbacks;
  ProgressMonitor monitor(callbacks, 0);
  StepTimer timer(monitor, "", 0, 1, 0);
  const Corpus pictures(data, {}, monitor);
  Random random(6);
  Branch branch = random_channel_model(random).branches()[1];
  const ChannelCascade& proposer = cascade_of(branch);
  const BranchData own(pictures, branch.classes, {}, true, monitor);
  const LevelRange range = levels_of(proposer, branch.sizes.value());
  std::vector<int> scanned;
  for (std::size_t i = 0; i < pictures.all().size(); ++i) {
    BandScanner scanner;
    for (const LevelBand& band : plan_bands(pictures[i].size, {&range, 1})) {
      scanner.compute(*pictures.pixels(i), band);
      for (const WindowHit hit : scanner.scan(proposer)) {
        if (own.nearest(i, band.box_of(proposer, hit.position)).first == nullptr)
          scanned.push_back(hit.total);
      }
    }
  }
  ASSERT_GT(scanned.size(), 100U);
  std::sort(scanned.begin(), scanned.end(), std::greater<>());
  std::vector<int> mined;
  for (const MinedWindow& window :
       mine_windows(own, range, {true, 4, 1000000}, random, timer).windows)
    mined.push_back(window.total);
  EXPECT_TRUE(
      std::includes(mined.begin(), mined.end(), scanned.begin(), scanned.end(), std::greater<>()));
  for (const MinedWindow& window :
       mine_windows(own, range, {false, 4, 200}, random, timer).windows) {
    EXPECT_EQ(total_of(proposer.sequence, window.values, 0, proposer.sequence.size()),
              window.total);
    EXPECT_GE(window.total, proposer.thresholds.back());
  }
}

TEST(ChannelTraining, CalibrationRecoversTheTrueOdds) {
  Random random(1);
  std::vector<ScoredOutcome> trials(20000);
  for (auto& [score, right, testimony] : trials) {
    score = static_cast<int>(random.within(6) * channels::kLogOddsUnit);
    right = random.chance(1 / (1 + std::exp(-1.5 * score / channels::kLogOddsUnit - 2)));
  }
  EXPECT_NEAR(calibrate(trials, 1000).slope, 1.5 * channels::kLogOddsUnit, 20);
  EXPECT_NEAR(calibrate(trials, 1000).offset, 2 * channels::kLogOddsUnit, 35);
  EXPECT_TRUE(calibrate({}, 1000) == Calibration());
}

using ChannelRun = InFolder;

TEST_F(ChannelRun, GivesOneModelOnAnyThreadsAndAfterResuming) {
  const TrainingData data = street_data();
  TrainOptions options = quick_channel_options();
  options.effort = 0.02;
  const std::string unbroken = saved(train(data, options));
  options.threads = 1;
  options.checkpoint = folder_ / "run.checkpoint";
  options.checkpoint_seconds = 0;
  options.resume = true;
  for (int stop_after = 1; stop_after <= 3; stop_after += 2) {
    int steps = 0;
    const TrainResult part =
        train(data, options,
              {.progress = [&](const TrainProgress&) { return steps < stop_after; },
               .stage = [&](const StageReport& r, const Cascade&) { steps = r.number; }});
    EXPECT_EQ(part.stop, StopReason::kCancelled);
    EXPECT_EQ(std::ssize(part.stages), stop_after);
  }
  EXPECT_EQ(saved(train(data, options)), unbroken);
  options.seed = 2;
  EXPECT_THAT(error_from([&] { train(data, options); }), HasSubstr("seed was 1 and is now 2"));
}

TEST(ChannelTraining, HurriesEveryStepUnderATimeLimit) {
  using namespace channels;
  const TrainCallbacks callbacks;
  ProgressMonitor monitor(callbacks, 0);
  StepTimer late(monitor, "", 0, 0.5, 1e-9);
  late.begin_part(1);
  const TrainingData data{.positives = street_scenes(4, 1)};
  const Corpus pictures(data, {}, monitor);
  const Branch branch = plan_branches(pictures, false).front();
  const BranchData own(pictures, branch.classes, {}, true, monitor);
  const std::size_t views =
      own.for_each_view(false, 1000, Random(1), late, [](std::size_t, const View&) {});
  EXPECT_TRUE(views > 0 && views < 100 && late.hurried());
}

}  // namespace
}  // namespace haarvest
