#include "label/learning_curve.h"

#include "support/support.h"

namespace haarvest::label {
namespace {

Box box_at(double x, const char* name, bool ignored = false) {
  return {{x, 0, 10, 10, false, ignored, name}};
}

TEST(LearningCurve, CountsProposalsAgainstTheFinalBoxes) {
  const Trial trial =
      trial_of({box_at(1, "a"), box_at(0, "a"), box_at(20, "a"), box_at(60, "a")},
               {box_at(0, "a"), box_at(20, "b"), box_at(40, "a"), box_at(60, "b", true)}, 7);
  EXPECT_EQ(std::tie(trial.order, trial.right, trial.wrong, trial.missed), std::tuple(7, 1, 2, 2));
}

TEST(LearningCurve, LevelsOnlyOnceMoreLabelsBringNothing) {
  const auto curve_of = [](int count) {
    std::vector<Sheet> sheets(count);
    for (int i = 0; i < count; ++i)
      sheets[count - 1 - i].trial = {i, std::min(i, 90), 10, 90 - std::min(i, 90)};
    return learning_curve(sheets);
  };
  EXPECT_FALSE(curve_of(90).has_levelled);
  const LearningCurve flat = curve_of(300);
  EXPECT_TRUE(flat.has_levelled);
  EXPECT_EQ(flat.points.back().pictures, 300);
  EXPECT_DOUBLE_EQ(flat.points.back().precision, 0.9);
  EXPECT_DOUBLE_EQ(flat.points.back().recall, 1);
}

}  // namespace
}  // namespace haarvest::label
