#include "evaluate/diagnosis.h"

#include "base/random.h"
#include "evaluate/causes.h"
#include "evaluate/label_errors.h"
#include "support/support.h"

namespace haarvest {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::IsEmpty;

/// One picture of cats and dogs in a row, each 20 pixels square unless a width is given.
class Diagnosing : public testing::Test {
 protected:
  static constexpr int kCat = 0;
  static constexpr int kDog = 1;

  void label(double x, int class_index = kCat, double width = 20) {
    scenes_[0].annotations.push_back(
        {.x = x, .width = width, .height = 20, .name = options_.detector_classes[class_index]});
  }
  void detect(int x, double score, int class_index = kCat) {
    found_.push_back({.box = {x, 0, 20, 20}, .score = score, .class_index = class_index});
  }
  /// From x = 1000 on, with scores from 0.9 down.
  void find_well(int count, int class_index = kCat) {
    for (int i = 0; i < count; ++i) {
      label(1000 + 100 * i + 50 * class_index, class_index);
      detect(1000 + 100 * i + 50 * class_index, 0.9 - 0.01 * i, class_index);
    }
  }
  void judge() {
    e_ = score_detections(scenes_, {{0, {9000, 100}, found_}}, options_);
    d_ = diagnose(e_);
  }
  std::string advice() {
    judge();
    return advice_on(e_, d_, scenes_);
  }
  void expect_only_cost(ErrorKind kind, double cost) {
    judge();
    for (const ErrorName& error : kErrorKinds)
      EXPECT_NEAR(d_.costs.gains[error.kind], error.kind == kind ? cost : 0, 1e-12) << error.text;
  }

  std::vector<Scene> scenes_{{.file = "pets.png"}};
  std::vector<Detection> found_;
  ScoringOptions options_{.detector_classes = {"cat", "dog"}, .threshold = 0.5};
  Evaluation e_;
  Diagnosis d_;
};

TEST_F(Diagnosing, GivesEachFalseCandidateOneKind) {
  for (const int x : {0, 100, 200, 300}) label(x);
  label(212, kDog);
  scenes_[0].annotations.push_back({.x = 500, .width = 50, .height = 50, .ignored = true});
  detect(0, 0.9);
  detect(2, 0.8);
  detect(110, 0.7);
  detect(212, 0.6);  // It grazes a cat too.
  detect(400, 0.55);
  detect(510, 0.52);
  detect(318, 0.4);
  judge();
  std::vector<std::optional<ErrorKind>> kinds;
  kinds.reserve(d_.candidates.size());
  for (const DiagnosedCandidate& candidate : d_.candidates) kinds.push_back(candidate.error);
  EXPECT_THAT(kinds, ElementsAre(std::nullopt, ErrorKind::kDuplicate, ErrorKind::kLooseBox,
                                 ErrorKind::kWrongClass, ErrorKind::kBackground, std::nullopt,
                                 ErrorKind::kBackground));
  EXPECT_EQ(d_.candidates[3].object, 4U);
  EXPECT_THAT(d_.counts.values, ElementsAre(2, 1, 1, 1, 1));
}

TEST_F(Diagnosing, AMissCostsTheRecallThatItTakes) {
  find_well(1);
  label(0);
  expect_only_cost(ErrorKind::kMissed, 50 / 101.0);
}

TEST_F(Diagnosing, AnObjectThatOnlyFaintGuessesTouchIsMissed) {
  find_well(2);
  label(0);
  label(100);
  for (int i = 0; i < 97; ++i) detect(2000 + 50 * i, 0.01 - 0.00001 * i);
  detect(0, 0.001);
  detect(110, 0.0005);
  judge();
  EXPECT_NEAR(d_.costs.gains[ErrorKind::kMissed], 1 - (51 + 25 * 0.03) / 101, 1e-12);
  EXPECT_LT(d_.costs.gains[ErrorKind::kBackground], 0.001);
  EXPECT_EQ(d_.costs.gains[ErrorKind::kLooseBox], 0);
}

TEST_F(Diagnosing, BackgroundCostsOnlyWhereItOutscoresAnObject) {
  find_well(1);
  detect(0, 0.6);
  expect_only_cost(ErrorKind::kBackground, 0);
  detect(100, 0.95);
  expect_only_cost(ErrorKind::kBackground, 0.5);
}

TEST_F(Diagnosing, AWrongClassCostsBothClasses) {
  find_well(1);
  label(0, kDog);
  detect(0, 0.95);
  expect_only_cost(ErrorKind::kWrongClass, 0.75);
  EXPECT_DOUBLE_EQ(d_.class_costs[kCat].gains[ErrorKind::kWrongClass], 0.5);
  EXPECT_DOUBLE_EQ(d_.class_costs[kDog].gains[ErrorKind::kWrongClass], 1);
}

TEST_F(Diagnosing, TwoLooseBoxesMendOneObjectOnce) {
  label(100);
  label(200);
  detect(110, 0.9);
  detect(90, 0.8);
  expect_only_cost(ErrorKind::kLooseBox, 51 / 101.0);
  EXPECT_DOUBLE_EQ(d_.costs.box_fit, 51 / 101.0);
}

TEST_F(Diagnosing, ADuplicateCostsThePrecisionOfLaterObjects) {
  find_well(2);
  detect(1001, 0.895);
  expect_only_cost(ErrorKind::kDuplicate, 50 / 3.0 / 101);
}

TEST_F(Diagnosing, ABoxThatMatchesButDoesNotFitCostsOnlyTheStricterMap) {
  label(0);
  detect(4, 0.9);  // An overlap of 2/3 passes four of the ten.
  expect_only_cost(ErrorKind::kLooseBox, 0);
  EXPECT_DOUBLE_EQ(d_.costs.box_fit, 0.6);
  options_.min_overlap = 0.75;
  expect_only_cost(ErrorKind::kLooseBox, 1);
  EXPECT_EQ(map_name(e_), "mAP75");
}

TEST_F(Diagnosing, CopesWithoutObjectsOrCandidates) {
  EXPECT_THAT(advice(), IsEmpty());
  label(0);
  expect_only_cost(ErrorKind::kMissed, 1);
  EXPECT_THAT(advice(), HasSubstr("objects that it misses"));
  scenes_[0].annotations.clear();
  detect(0, 0.9);
  expect_only_cost(ErrorKind::kBackground, 0);
  EXPECT_THAT(likely_label_errors(e_, d_), IsEmpty());
}

TEST_F(Diagnosing, AgreesWithTheEvaluationOnACrowd) {
  Random random(1);
  for (int i = 0; i < 80; ++i) label(random.between(0, 2000) + 0.3, i % 2);
  for (int i = 0; i < 400; ++i)
    detect(random.between(0, 2000), random.between(0, 50) / 50.0, i % 2);
  judge();
  EXPECT_NEAR(d_.costs.average_precision, e_.uncapped_map50(), 1e-12);
  int false_detections = -d_.counts[ErrorKind::kMissed];
  for (const ErrorName& error : kErrorKinds) {
    false_detections += d_.counts[error.kind];
    EXPECT_GT(d_.costs.gains[error.kind], 0) << error.text;
  }
  EXPECT_EQ(false_detections, e_.at_score(0.5).false_detections);
}

TEST_F(Diagnosing, CountsRecallBySizeAndShape) {
  find_well(3);
  label(0, kCat, 80);
  label(200, kCat, 12);
  judge();
  EXPECT_THAT(d_.sizes[1], FieldsAre("8 to 16", 1, 0));
  EXPECT_THAT(d_.sizes[2], FieldsAre("16 to 32", 3, 3));
  EXPECT_THAT(d_.sizes[3], FieldsAre("32 to 64", 1, 0));
  EXPECT_THAT(d_.shapes[1], FieldsAre("taller", 1, 0));
  EXPECT_THAT(d_.shapes[Diagnosis::kUsualShape], FieldsAre("usual", 3, 3));
  EXPECT_THAT(d_.shapes[4], FieldsAre("much wider", 1, 0));
}

TEST_F(Diagnosing, DoubtsOnlyTheLabelsThatSureDetectionsContradict) {
  find_well(20);
  scenes_[0].annotations.push_back({.x = 400, .width = 20, .height = 20, .name = "fox"});
  label(100, kDog);
  label(300, kDog);
  label(1000);
  detect(0, 0.99);
  detect(100, 0.98);
  detect(400, 0.97);  // The fox has its label.
  detect(200, 0.6);
  detect(300, 0.6);
  judge();
  const std::vector<LabelError> errors = likely_label_errors(e_, d_);
  ASSERT_EQ(errors.size(), 3U);
  EXPECT_EQ(errors[0].kind, LabelError::Kind::kDuplicate);
  EXPECT_THAT(e_.objects[errors[0].index].box, FieldsAre(1000, 0, 20, 20));
  EXPECT_THAT(errors[1], FieldsAre(LabelError::Kind::kNoBox, 0));
  EXPECT_THAT(errors[2], FieldsAre(LabelError::Kind::kWrongClass, 1));
}

TEST_F(Diagnosing, AdvisesOnlyADetectorThatFallsShort) {
  find_well(10);
  find_well(10, kDog);
  EXPECT_THAT(advice(), IsEmpty());
  for (const int x : {0, 100, 200, 300}) {
    label(x, kDog);
    detect(x, 0.7);
  }
  EXPECT_THAT(advice(), AllOf(HasSubstr("wrong classes"), HasSubstr("dog for cat (4 times)")));
}

TEST_F(Diagnosing, BlamesMissingBoxesOnlyIfItFindsTheBoxedObjects) {
  find_well(10);
  for (int x = 0; x < 600; x += 100) detect(x, 0.95);
  EXPECT_THAT(advice(), AllOf(HasSubstr("missing boxes of cat"), HasSubstr("0,0 in pets.png")));
  for (int x = 5000; x < 5300; x += 100) label(x);
  EXPECT_THAT(advice(), AllOf(HasSubstr("background"), Not(HasSubstr("missing boxes"))));
}

TEST_F(Diagnosing, BlamesNoOneKindForADetectorThatGuesses) {
  Random random(1);
  for (int i = 0; i < 10; ++i) label(100 * i);
  for (int i = 0; i < 2000; ++i) detect(random.between(2000, 8000), 0.9);
  for (int i = 0; i < 10; ++i) detect(100 * i + 10, 0.6);
  EXPECT_THAT(advice(), AllOf(HasSubstr("explains little"), Not(HasSubstr("frame every"))));
}

TEST_F(Diagnosing, SuggestsAThresholdThatSuits) {
  find_well(10);
  options_.threshold = 0.885;
  EXPECT_THAT(advice(), AllOf(HasSubstr("--min-score 0.8096"), Not(HasSubstr("loses most"))));
}

}  // namespace
}  // namespace haarvest
