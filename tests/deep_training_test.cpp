#include "haarvest/evaluate.h"
#include "model/provenance.h"
#include "support/channels.h"
#include "synthetic/synthetic.h"
#include "train/channels/grouping.h"
#include "train/channels/schedule.h"
#include "train/deep/plan.h"
#include "train/deep/pretrained.h"
#include "train/judge/calibration.h"

namespace haarvest {
namespace {

class DeepTraining : public InFolder {
 protected:
  void SetUp() override {
    if (!deep::has_pretrained_weights()) GTEST_SKIP() << "built with HAARVEST_BACKBONE=OFF";
  }

  /// Too few pictures to hold any out, so that every head is kept.
  const TrainingData few_{.positives = street_scenes(10, 100)};
};

TEST_F(DeepTraining, TightensTheTreesBoxesAndSaysWhatItChose) {
  TrainingData data = street_data();
  data.validation = street_scenes(30, 500);
  std::string notes;
  const TrainResult result =
      train(data, quick_deep_options(), {.note = [&](const std::string& note) { notes += note; }});
  const Cascade& model = result.cascade.value();
  ASSERT_NE(deep_channels_of(model), nullptr) << notes;
  EXPECT_THAT(notes,
              AllOf(HasSubstr("the trees alone reach"), HasSubstr("keeps the deep refiner,")));

  const std::vector<Scene> scenes = street_scenes(40, 900);
  const Evaluation both = evaluate(Detector(model), scenes, {});
  const Cascade trees = without_deep_channels(model);
  EXPECT_EQ(result.quality, Quality::kUsable);
  EXPECT_GT(both.map50(), 0.97);
  // The trees leave little to gain in these scenes, so the gain is a share of that.
  EXPECT_LT(1 - both.map50_95(), 0.85 * (1 - evaluate(Detector(trees), scenes, {}).map50_95()));
  EXPECT_GT(both.f1(both.at_score(model->min_score)), 0.93);

  for (const Cascade& each : {model, trees}) {
    const Evaluation again = evaluate(Detector(each), data.validation, {});
    EXPECT_THAT(note_of(each->provenance, kHeldOutNote),
                HasSubstr(fmt::format("mAP50-95 {:.1f} on 30", 100 * again.uncapped_map50_95())));
  }
}

TEST_F(DeepTraining, LeavesOutHeadsThatHaveLearntTooLittleToHelp) {
  TrainingData data;
  for (int i = 0; i < 100; ++i)
    data.positives.push_back(synthetic::street({480, 360}, 30, 4000 + i));
  // At this effort about half of the seeds give such heads.
  const auto leaves_out = [&](std::uint64_t seed) {
    std::string notes;
    TrainOptions options{.mirror = true, .effort = 0.05};
    options.seed = seed;
    const TrainResult result =
        train(data, options, {.note = [&](const std::string& note) { notes += note; }});
    return notes.find("leaves out the deep channels") != std::string::npos &&
           deep_channels_of(result.cascade.value()) == nullptr;
  };
  EXPECT_TRUE(std::ranges::any_of(std::array{2, 3, 4, 5, 6}, leaves_out));
}

TEST_F(DeepTraining, TheDeepProposerFindsObjectsThatTheTreesReject) {
  const Cascade model = train(few_, {.mirror = true}).cascade.value();
  const Cascade blinded = with_branches(
      model, [](Branch& branch) { cascade_of(branch).thresholds.back() = INT16_MAX; });
  EXPECT_GT(evaluate(Detector(blinded), street_scenes(20, 900), {}).map50(), 0.7);
}

TEST_F(DeepTraining, TheTreesTakeCuesOnlyFromADeepProposerThatProvesToSeeTheirObjects) {
  const auto is_cued = [](const TrainingData& data, double effort) {
    const Cascade model = train(data, {.mirror = true, .effort = effort}).cascade.value();
    const DeepChannels* channels = deep_channels_of(model);
    return channels != nullptr && channels->proposer && channels->proposer->gives_cues;
  };
  EXPECT_TRUE(is_cued(street_data(), 1));
  EXPECT_FALSE(is_cued(street_data(), 0.05));
  EXPECT_FALSE(is_cued(few_, 0.3));
}

TEST_F(DeepTraining, GivesOneModelOnAnyThreadsAndAfterResumingAtAnyHead) {
  TrainOptions options{.effort = 0.1, .threads = 1};
  const Cascade whole = train(few_, options).cascade.value();
  options.threads = 0;
  options.checkpoint = folder_ / "run.checkpoint";
  options.checkpoint_seconds = 0;
  for (const int steps : {4, 5}) {
    int done = 0;
    const TrainResult stopped =
        train(few_, options,
              {.progress = [&](const TrainProgress&) { return done < steps; },
               .stage = [&](const StageReport& report, const Cascade&) { done = report.number; }});
    EXPECT_THAT(why_unfinished(stopped.cascade.value()),
                HasSubstr("not learnt from its deep channels"));
    options.resume = true;
  }
  EXPECT_TRUE(train(few_, options).cascade.value() == whole);
  options.features = FeatureType::kChannels;
  EXPECT_THAT(error_from([&] { train(few_, options); }), HasSubstr("deep_channels was true"));
}

TEST_F(DeepTraining, IsLeftOutForChannelFeaturesAndForABudgetOfFlash) {
  EXPECT_NE(deep_channels_of(train(few_, {.effort = 0.02}).cascade.value()), nullptr);
  for (const TrainOptions& options :
       {TrainOptions{.features = FeatureType::kChannels, .effort = 0.02},
        TrainOptions{.effort = 0.02, .flash_kilobytes = 128}})
    EXPECT_EQ(deep_channels_of(train(few_, options).cascade.value()), nullptr);
}

TEST(DeepPlan, FollowsTheSizesAndCountOfTheObjects) {
  const TrainCallbacks callbacks;
  ProgressMonitor monitor(callbacks, 0);
  const auto with_boxes = [&](double side, int count, const auto& ask) {
    TrainingData data{.positives = street_scenes(10, 1)};
    for (Scene& scene : data.positives) scene.annotations.assign(count, {5, 5, side, side});
    return ask(Corpus(data, {}, monitor));
  };
  const auto heads = [](const Corpus& corpus) { return deep::plan_heads(corpus, 1, 20 << 20); };
  EXPECT_FALSE(with_boxes(4, 1, heads).proposer);
  EXPECT_EQ(with_boxes(10, 1, heads).levels(), 2);
  EXPECT_EQ(with_boxes(100, 1, heads).proposer->first_level, 1);
  EXPECT_GT(with_boxes(100, 1, heads).refiner.cut_cells,
            with_boxes(100, 9, heads).refiner.cut_cells);
  EXPECT_LE(with_boxes(10, 1, heads).refiner.recipe.samples * 10'000, 20U << 20U);

  const auto efforts = [](const Corpus& corpus) {
    const auto steps =
        channels::plan_steps(corpus, channels::plan_branches(corpus, false), {}, true);
    return std::pair{steps.front().effort, steps.back().effort};
  };
  EXPECT_GT(with_boxes(30, 100, efforts).first, 3 * with_boxes(30, 1, efforts).first);
  EXPECT_GT(with_boxes(30, 100, efforts).second, 2 * with_boxes(30, 1, efforts).second);
}

TEST(DeepPlan, SpendsMoreWhereTheTreesFallShortAndThereIsMoreToLearn) {
  const TrainCallbacks callbacks;
  ProgressMonitor monitor(callbacks, 0);
  const std::vector<Scene> scenes = street_scenes(20, 1);
  const auto figures = [&](bool finds_all) {
    std::vector<SceneDetections> found;
    for (std::size_t i = 0; i < scenes.size(); ++i) {
      found.push_back({i, {160, 120}});
      for (const Rect& box : scenes[i].objects({160, 120}))
        if (finds_all) found.back().detections.push_back({.box = box, .score = 1});
    }
    return score_detections(scenes, found, {.one_class = true});
  };
  const auto effort = [&](int objects, const Evaluation& of_trees) {
    TrainingData data{.positives = street_scenes(10, 1)};
    for (Scene& scene : data.positives) scene.annotations.assign(objects, {5, 5, 30, 30});
    return following(channels::Step{channels::Step::Kind::kDeepProposer}, of_trees,
                     Corpus(data, {}, monitor))
        .effort;
  };
  EXPECT_LT(effort(100, figures(true)), 0.7);
  EXPECT_GT(effort(100, figures(false)), 2);
  EXPECT_LT(effort(2, figures(false)), 1.1);
  EXPECT_EQ(effort(100, {}), 1);
}

TEST(Stopping, TheScoreHeadEndsEarlyOnceItKnowsTheObjects) {
  TrainingData data;
  for (int i = 0; i < 10; ++i) {
    GrayImage picture(Size{160, 120});
    const Rect box{10 + 8 * i, 10 + 5 * i, 40, 40};
    for (int y = box.y; y < box.bottom(); ++y) std::fill_n(picture.row(y) + box.x, box.width, 200);
    data.positives.push_back(Scene::of(std::move(picture), {box}));
  }
  constexpr double kEffort = 2;
  const TrainOptions options{.features = FeatureType::kChannels, .effort = kEffort};
  const Branch branch = train(data, options).cascade.value().branches().front();
  const TrainCallbacks callbacks;
  ProgressMonitor monitor(callbacks, 0);
  const double effort =
      kEffort * channels::plan_steps(Corpus(data, {}, monitor), {branch}, options, false)[1].effort;
  EXPECT_LT(branch.first_refiner().score_head.size(),
            channels::make_recipe(effort, {options.memory_megabytes}).score_head.trees);
}

TEST(Beliefs, FallForAWitnessThatKnowsNothing) {
  Random random(1);
  std::vector<ScoredOutcome> outcomes(4000);
  for (auto& [score, right, testimony] : outcomes) {
    right = random.chance(0.3);
    for (double& log_odds : testimony)
      log_odds = channels::kLogOddsUnit * (2 * random.bell() + (right ? 2 : -2));
    testimony[kDeepProposer] = 2 * channels::kLogOddsUnit * random.bell();
  }
  const Beliefs beliefs = fit_beliefs(outcomes);
  EXPECT_LT(5 * beliefs[kDeepProposer], std::min(beliefs[kTrees], beliefs[kDeepRefiner]));
  EXPECT_EQ(fit_beliefs({}), kUsualBeliefs);
}

}  // namespace
}  // namespace haarvest
