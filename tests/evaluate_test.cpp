#include "evaluate/matching.h"
#include "support/support.h"

namespace haarvest {
namespace {

using testing::ElementsAre;

Annotation object(double x, const std::string& name = "") {
  return {.x = x, .width = 10, .height = 10, .name = name};
}

Detection hit(int x, double score, int class_index = 0) {
  return {.box = {x, 0, 10, 10}, .score = score, .class_index = class_index};
}

Evaluation scored(std::vector<Annotation> truth, std::vector<Detection> found,
                  const ScoringOptions& options = {}) {
  return score_detections({{.annotations = std::move(truth)}}, {{0, {1000, 100}, std::move(found)}},
                          options);
}

TEST(Evaluation, MatchesBestFirstAndEachObjectOnce) {
  const Evaluation e = scored({object(0),
                               object(50),
                               object(100),
                               object(150),
                               {.x = 200, .width = 80, .height = 80, .ignored = true}},
                              {hit(1, 8),      // The same object as the next.
                               hit(0, 9),      // Found.
                               hit(210, 7),    // Inside the crowd.
                               hit(50, 5),     // Found, in a tie with
                               hit(107, 5)});  // one that overlaps too little.
  ASSERT_EQ(e.curve.size(), 3U);
  EXPECT_EQ(e.at_false_detections(1).found, 1);
  EXPECT_EQ(e.at_false_detections(2).found, 2);
  EXPECT_EQ(e.at_score(6).false_detections, 1);
  EXPECT_EQ(e.at_best_f1().min_score, 5);
  EXPECT_DOUBLE_EQ(e.recall(e.at_score(0)), 0.5);
  EXPECT_DOUBLE_EQ(Evaluation::precision(e.at_score(0)), 0.5);
  EXPECT_DOUBLE_EQ(e.average_precision(), 0.25 * 1 + 0.25 * 0.5);
  EXPECT_NEAR(e.map50(), (26 * 1 + 25 * 2 / 3.0) / 101, 1e-12);
  EXPECT_FALSE(e.objects[2].score);
}

TEST(Evaluation, MatchesClassesByNameAndLeavesOutThoseThatTheDetectorLacks) {
  const std::vector truth{object(0, "cat"), object(50, "Dog"), object(100, "bird")};
  const std::vector found{hit(50, 0.9, 0), hit(0, 0.8, 0), hit(0, 0.3, 1), hit(300, 0.7, 2)};
  ScoringOptions options{.detector_classes = {"dog", "cat", "fox"}, .threshold = 0.5};
  const Evaluation e = scored(truth, found, options);
  EXPECT_THAT(e.unknown_classes, ElementsAre("bird"));
  ASSERT_EQ(e.classes.size(), 3U);
  EXPECT_EQ(e.objects.size(), 2U);
  EXPECT_EQ(e.classes[0].recall(), 1);
  EXPECT_EQ(e.classes[0].precision(), 0.5);
  EXPECT_EQ(e.classes[1].recall(), 0);
  EXPECT_EQ(e.classes[2].at_threshold.false_detections, 1);
  EXPECT_DOUBLE_EQ(e.map50(), 1);  // No fox is there to be found.

  options.classes = {"DOG", "bird"};
  EXPECT_DOUBLE_EQ(scored(truth, found, options).map50(), 0.5);
  options.classes = {};
  options.one_class = true;
  EXPECT_EQ(scored(truth, found, options).classes.at(0).at_threshold.found, 2);
  EXPECT_EQ(scored(truth, {hit(0, 1), hit(100, 1)}).at_score(0).found, 2);
  EXPECT_THAT(error_from([&] { scored(truth, {}, {.detector_classes = {"car"}}); }),
              AllOf(HasSubstr("(car)"), HasSubstr("Dog, bird, cat")));
}

TEST(Evaluation, CocoFiguresKeepFractionsAndTakeAHundredCandidatesOfAClass) {
  // 9.6 / 10.4 passes nine of the ten overlaps, where a rounded box would pass all.
  EXPECT_DOUBLE_EQ(scored({object(0.4)}, {hit(0, 1)}).map50_95(), 0.9);
  std::vector<Detection> found(99, hit(500, 2));
  found.push_back(hit(0, 1));
  EXPECT_NEAR(scored({object(0)}, found).map50(), 0.01, 1e-12);
  found.push_back(hit(500, 2));
  EXPECT_EQ(scored({object(0)}, found).map50(), 0);
  EXPECT_EQ(scored({object(0)}, found).at_score(0).found, 1);
}

TEST(Evaluation, MatchesEachOfVeryManyBoxesInOnePicture) {
  std::vector<Annotation> truth;
  std::vector<Detection> found;
  for (int i = 0; i < 100'000; ++i) {
    truth.push_back(object(12.0 * i));
    found.push_back(hit(12 * i + 1, i));
  }
  EXPECT_EQ(scored(truth, found).at_false_detections(0).found, 100'000);
}

TEST(BoxMatcher, FindsWhatAPlainSearchFinds) {
  for_all_seeds(20, [](Random& random) {
    const auto any_box = [&] {
      const double most = random.chance(0.1) ? 200 : 20;
      return ExactBox{random.between(-50, 200), random.between(-50, 200), random.between(0, most),
                      random.between(0, most)};
    };
    std::vector<ExactBox> boxes(random.below(300U));
    std::ranges::generate(boxes, any_box);
    const ExactBox sought = any_box();
    const auto shared = [&](const ExactBox& box) {
      const double width =
          std::min(box.x + box.width, sought.x + sought.width) - std::max(box.x, sought.x);
      const double height =
          std::min(box.y + box.height, sought.y + sought.height) - std::max(box.y, sought.y);
      const double common = std::max(width, 0.0) * std::max(height, 0.0);
      return common / (box.width * box.height + sought.width * sought.height - common);
    };
    const auto best = std::ranges::max_element(boxes, {}, shared);
    const bool meets = best != boxes.end() && shared(*best) > 1e-9;
    const BoxMatcher::Match match = BoxMatcher({sought}, boxes, {}).match(1e-9, 1).front();
    EXPECT_EQ(match.outcome == Outcome::kFound, meets);
    EXPECT_EQ(match.object, meets ? best - boxes.begin() : 0);
  });
}

}  // namespace
}  // namespace haarvest
