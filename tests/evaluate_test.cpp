#include "evaluate/matching.h"
#include "support/support.h"

namespace haarvest {
namespace {

TEST(Evaluation, MatchesBestFirstAndEachObjectOnce) {
  Evaluation e;
  match_scene(0,
              {{{0, 0, 10, 10}, 9},     // Found.
               {{1, 0, 10, 10}, 8},     // The same object again.
               {{210, 10, 10, 10}, 7},  // Inside the crowd.
               {{50, 0, 10, 10}, 5},    // Found, in a tie with
               {{107, 0, 10, 10}, 5}},  // one that overlaps too little.
              {{0, 0, 10, 10}, {50, 0, 10, 10}, {100, 0, 10, 10}, {150, 0, 10, 10}},
              {{200, 0, 80, 80}}, 0.5, e);
  e.curve = curve_of(e.candidates);
  ASSERT_EQ(e.curve.size(), 3U);
  EXPECT_EQ(e.at_false_detections(1).found, 1);
  EXPECT_EQ(e.at_false_detections(2).found, 2);
  EXPECT_EQ(e.at_score(6).false_detections, 1);
  EXPECT_DOUBLE_EQ(e.recall(e.at_score(0)), 0.5);
  EXPECT_DOUBLE_EQ(Evaluation::precision(e.at_score(0)), 0.5);
  EXPECT_DOUBLE_EQ(e.average_precision(), 0.25 * 1 + 0.25 * 0.5);
  EXPECT_FALSE(e.objects[2].score);
}

}  // namespace
}  // namespace haarvest
