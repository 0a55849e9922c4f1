#include "options/words.h"
#include "support/tables.h"
#include "synthetic/synthetic.h"

namespace haarvest {
namespace {

TEST(Fit, EveryAlgorithmLearnsWithEveryLearnerAndWayOfSeveralClasses) {
  const Toy training = clouds(900, 3, 2.2, 1);
  const Toy test = clouds(900, 3, 2.2, 2);
  for (const auto& [boost_name, algorithm] : kBoostingNames) {
    for (const auto& [learner_name, learner] : kLearnerNames) {
      for (const auto& [way_name, multiclass] : kMulticlassNames) {
        if (algorithm == Boosting::kWald && multiclass == Multiclass::kDirect) continue;
        SCOPED_TRACE(std::string(boost_name) + " " + std::string(learner_name) + " " +
                     std::string(way_name));
        const Classifier model = fit_toy(training, {.boost = {algorithm},
                                                    .learner = {learner},
                                                    .multiclass = multiclass,
                                                    .rounds = 40})
                                     .classifier;
        EXPECT_LT(error_on(test, model), 0.1);
        EXPECT_EQ(predict(parse_classifier(format_classifier(model)), test.features).scores,
                  predict(model, test.features).scores);
      }
    }
  }
}

TEST(Fit, ResumingEqualsAnUnbrokenRunOnAnyThreads) {
  const Toy toy = clouds(600, 3, 0.9, 3);
  for (const auto& [name, algorithm] : kBoostingNames) {
    for (const int patience : {0, 6}) {
      SCOPED_TRACE(name);
      FitOptions options{.boost = {algorithm},
                         .learner = {.depth = 2},
                         .rounds = 30,
                         .patience = patience,
                         .threads = 1};
      std::string last_checkpoint;
      const auto save = [&](const FitProgress& progress) {
        if (progress.round <= 12) last_checkpoint = format_classifier(progress.snapshot());
        return true;
      };
      const std::string unbroken =
          format_classifier(fit_toy(toy, options, {.on_round = save}).classifier);
      options.threads = 2;
      const FitContext resumed{.start = parse_classifier(last_checkpoint), .require_same = true};
      EXPECT_EQ(format_classifier(fit_toy(toy, options, resumed).classifier), unbroken);
    }
  }
}

TEST(Fit, ResumingNamesWhatChangedButContinuingTakesNewData) {
  const Classifier start = fit_toy(clouds(200, 2, 1, 4), {.rounds = 5}).classifier;
  const auto refusal = [&](std::uint64_t data_seed, const FitOptions& options, bool same) {
    return error_from([&] {
      fit_toy(clouds(200, 2, 1, data_seed), options, {.start = start, .require_same = same});
    });
  };
  EXPECT_THAT(refusal(5, {}, true), HasSubstr("data_checksum was"));
  EXPECT_THAT(refusal(4, {.seed = 9}, true), HasSubstr("seed was 1 and is now 9"));
  EXPECT_THAT(refusal(4, {.boost = {Boosting::kLogit}}, false),
              HasSubstr("boost was gentle and is now logit"));
  EXPECT_EQ(
      fit_toy(clouds(200, 2, 1, 5), {.rounds = 8}, {.start = start}).classifier->learner_count(),
      8U);
}

TEST(Fit, StopsAtATargetOrWhenValidationStopsFalling) {
  const Toy toy = clouds(800, 2, 0.8, 6);
  const FitResult target = fit_toy(toy, {.target_error = 0.05});
  EXPECT_EQ(target.stop, FitStop::kTargetError);
  EXPECT_LE(error_on(toy, target.classifier), 0.05);
  EXPECT_GT(target.classifier->history.end()[-2].training, 0.05);

  std::vector<double> seen;
  const FitResult patient =
      fit_toy(toy, {.patience = 10}, {.on_round = [&](const FitProgress& progress) {
                seen.push_back(progress.errors.validation.value());
                return true;
              }});
  EXPECT_EQ(patient.stop, FitStop::kPatience);
  EXPECT_EQ(patient.classifier->learner_count() + 10, seen.size());
  EXPECT_EQ(patient.classifier->history.back().validation,
            *std::min_element(seen.begin(), seen.end()));
}

TEST(Fit, CopiesAreHeldOutWithTheirOriginals) {
  // The labels are noise, so only a copy that leaked into training could get one right.
  const Toy once = clouds(300, 2, 0, 1);
  std::vector<float> values;
  std::vector<int> labels;
  for (std::size_t row = 0; row < 900; ++row) {
    for (FeatureId feature = 0; feature < 6; ++feature)
      values.push_back(once.features.value(feature, row % 300));
    labels.push_back(once.labels[row % 300]);
  }
  const Toy thrice{FeatureMatrix::from_rows(values, 6), labels};
  const FitOptions options{.rounds = 60, .validation_share = 0.3};
  EXPECT_GT(fit_toy(thrice, options, {.originals = 300}).classifier->history.back().validation,
            0.35);
  EXPECT_LT(fit_toy(thrice, options).classifier->history.back().validation, 0.15);
}

TEST(Fit, WeightsAndBalancingMoveTheDecision) {
  // Where the feature is 1 there are two noes for each yes, but yeses are rare overall.
  const FeatureMatrix features({{{0, 0, 0, 0, 0, 0, 0, 1, 1, 1}}});
  const std::vector labels{0, 0, 0, 0, 0, 0, 0, 0, 0, 1};
  const auto decision = [&](const std::vector<double>& weights, bool balance) {
    FixedSamples samples(features, labels, weights);
    return predict(fit(samples, {.rounds = 10, .balance_classes = balance}).classifier, features)
        .labels.back();
  };
  EXPECT_EQ(decision({}, false), 0);
  EXPECT_EQ(decision({}, true), 1);
  EXPECT_EQ(decision({1, 1, 1, 1, 1, 1, 1, 1, 1, 5}, false), 1);
  EXPECT_EQ(decision({1, 1, 1, 1, 1, 1, 1, 0, 0, 1}, false), 1);
}

TEST(Fit, MissingValuesHaveABranchOfTheirOwnAndCategoriesNoOrder) {
  const Toy missing{FeatureMatrix({{{1, 2, NAN, NAN, 3, 4}}}), {0, 0, 1, 1, 0, 0}};
  const Toy only_missing{FeatureMatrix({{{7, 7, NAN, NAN}}}), {0, 0, 1, 1}};
  const Toy categories{FeatureMatrix({{{0, 1, 2, 3, 4, 5}, 6}}), {0, 1, 0, 1, 1, 0}};
  for (const LearnerOptions& learner : {LearnerOptions{Learner::kStump},
                                        {Learner::kBins},
                                        {.kind = Learner::kStump, .exact = true}}) {
    for (const Toy* toy : {&missing, &only_missing, &categories}) {
      EXPECT_EQ(error_on(*toy, fit_toy(*toy, {.learner = learner, .rounds = 1}).classifier), 0);
    }
  }
}

TEST(Fit, TreesLearnWhatStumpsCannot) {
  Random random(7);
  std::vector<float> values(2000);
  for (float& value : values) value = static_cast<float>(random.within(1));
  Toy quadrants{FeatureMatrix::from_rows(values, 2), {}};
  for (std::size_t i = 0; i < values.size(); i += 2)
    quadrants.labels.push_back(values[i] * values[i + 1] > 0 ? 1 : 0);
  EXPECT_GT(error_on(quadrants,
                     fit_toy(quadrants, {.learner = {Learner::kStump}, .rounds = 30}).classifier),
            0.3);
  EXPECT_LT(error_on(quadrants, fit_toy(quadrants, {.rounds = 30}).classifier), 0.01);
}

TEST(Fit, LearnsImagesFromEachKindOfFeature) {
  std::array<std::vector<GrayImage>, 2> images;
  std::vector<int> labels;
  for (std::size_t set = 0; set < 2; ++set) {
    labels.clear();
    for (int i = 0; i < 200; ++i) {
      GrayImage& image = images[set].emplace_back(synthetic::clutter({12, 12}, 1000 * set + i));
      labels.push_back(i % 2);
      for (int along = 1; along < 11; ++along) {
        for (const int across : {4, 5, 6, 7})
          (i % 2 == 1 ? image.row(along)[across] : image.row(across)[along]) =
              across % 4 < 2 ? 0 : 255;
      }
    }
  }
  for (const auto& [name, kind] : kImageFeatureNames) {
    const auto training = image_features(images[0], kind);
    FixedSamples samples(*training, labels);
    EXPECT_LT(
        evaluate(fit(samples, {.rounds = 10}).classifier, *image_features(images[1], kind), labels)
            .error,
        0.05)
        << name;
  }
}

TEST(Fit, RanksTheFeatureThatMattersFirstAndCountsConfusions) {
  Random random(8);
  std::vector<float> values(1500);
  for (float& value : values) value = static_cast<float>(random.unit());
  Toy toy{FeatureMatrix::from_rows(values, 5), {}};
  for (std::size_t i = 0; i < values.size(); i += 5)
    toy.labels.push_back(static_cast<int>(values[i + 3] * 3));
  const Classifier model = fit_toy(toy, {.rounds = 5}).classifier;
  EXPECT_EQ(feature_importance(model).front().feature, 3U);
  const int first = std::exchange(toy.labels[0], (toy.labels[0] + 1) % 3);
  const ClassifierEvaluation evaluation = evaluate(model, toy.features, toy.labels);
  EXPECT_EQ(evaluation.confusion[toy.labels[0]][first], 1);
  EXPECT_DOUBLE_EQ(evaluation.error, 1.0 / 300);
  EXPECT_EQ(evaluation.errors_by_learners.back(), evaluation.error);
}

TEST(Fit, RefusesWhatItCannotLearnOrRun) {
  const Toy toy = clouds(30, 3, 1, 9);
  EXPECT_THAT(error_from([&] { fit_toy({toy.features, std::vector<int>(30)}, {}); }),
              HasSubstr("one class"));
  EXPECT_THAT(error_from([&] { fit_toy({toy.features, {0, 1}}, {}); }),
              HasSubstr("2 labels for 30"));
  EXPECT_THAT(error_from([&] {
                fit_toy(toy, {.boost = {Boosting::kWald}, .multiclass = Multiclass::kDirect});
              }),
              HasSubstr("one-vs-all"));
  EXPECT_THAT(error_from([&] {
                predict(fit_toy(toy, {.rounds = 9}).classifier, FeatureMatrix({{{1, 2}}}));
              }),
              HasSubstr("does not have"));
}

TEST(FloatBoost, StartsEachClassWithHalfTheWeight) {
  // Where the feature is 1, the rare class has most of its samples but is still outnumbered.
  std::vector<float> values;
  std::vector<int> labels;
  for (int i = 0; i < 110; ++i) {
    labels.push_back(i < 10 ? 1 : 0);
    values.push_back(i < 30 ? 1 : 0);
  }
  const FeatureMatrix features = FeatureMatrix::from_rows(values, 1);
  FixedSamples samples(features, labels);
  const auto first_label = [&](Boosting algorithm) {
    return predict(fit(samples, {.boost = {algorithm}, .rounds = 1}).classifier, features)
        .labels[0];
  };
  EXPECT_EQ(first_label(Boosting::kReal), 0);
  EXPECT_EQ(first_label(Boosting::kFloat), 1);
}

}  // namespace
}  // namespace haarvest
