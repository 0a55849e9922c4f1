

#include "image/resize.h"
#include "image/subpixels.h"
#include "image/warp.h"
#include "propose/integral/merge.h"
#include "propose/integral/reference_evaluator.h"
#include "propose/integral/scanner.h"
#include "support/support.h"
#include "synthetic/synthetic.h"

namespace haarvest {
namespace {

using Place = std::tuple<int, int, int>;

/// Every window, cut out and judged on its own: which is how training sees them.
std::vector<Place> judged_one_by_one(const IntegralCascade& cascade, const Pyramid& pyramid) {
  std::vector<Place> accepted;
  ReferenceEvaluator evaluator(cascade);
  const std::vector<Route> routes = routes_of(cascade);
  for (int index = 0; index < std::ssize(pyramid.levels()); ++index) {
    const PyramidLevel& level = pyramid.levels()[index];
    for (int y = level.positions.y; y < level.positions.bottom(); y += level.step) {
      for (int x = level.positions.x; x < level.positions.right(); x += level.step) {
        evaluator.set_window(level.cut(x, y, cascade.window));
        if (std::any_of(routes.begin(), routes.end(),
                        [&](const Route& r) { return evaluator.run(r).accepted; })) {
          accepted.emplace_back(index, x, y);
        }
      }
    }
  }
  return accepted;
}

IntegralCascade passing_everything(Size window) {
  return {.window = window,
          .features = {{{{{0, 0, 2, 2}, -1}, {{0, 0, 1, 2}, 2}}}},
          .stages = {{.weak = {{.nodes = {{}}, .outputs = {1, 1}}}}}};
}

/// Returns the count of accepted windows.
std::size_t expect_plain_verdicts(const IntegralCascade& cascade, const Pyramid& pyramid,
                                  Random& random) {
  const std::vector<Place> expected = judged_one_by_one(cascade, pyramid);
  const Scanner scanner(cascade, routes_of(cascade));
  const std::vector<Hit> first = scanner.scan(pyramid, bands_of(pyramid)).hits;
  std::vector<Place> places;
  places.reserve(first.size());
  for (const Hit& hit : first) places.emplace_back(hit.level, hit.x, hit.y);
  EXPECT_EQ(places, expected);
  // Strengths too are the same, however the rows are banded.
  on_every_target([&] {
    EXPECT_EQ(scanner.scan(pyramid, bands_of(pyramid, 1 + random.below(40))).hits, first);
  });
  return expected.size();
}

TEST(Scan, AgreesWithMiningWindowByWindowOnEveryTarget) {
  std::size_t accepted = 0;
  for_all_seeds(40, [&](Random& random) {
    IntegralCascade cascade =
        random_cascade({random.chance(0.3) ? FeatureType::kLbp : FeatureType::kHaar}, random);
    if (random.chance(0.25))
      cascade.stages.back().parent = random.below(static_cast<int>(cascade.stages.size())) - 1;
    const Size size = random.chance(0.2) ? Size{530 + random.below(600), 28}
                                         : Size{5 + random.below(80), 5 + random.below(80)};
    const GrayImage picture = synthetic::clutter(size, random.next());
    const Pyramid pyramid(picture, cascade.window,
                          DetectOptions{.scale_factor = 1.5, .step = random.below(3)});
    accepted += expect_plain_verdicts(cascade, pyramid, random);
  });
  EXPECT_GT(accepted, 2000U);
}

TEST(Scan, IsExactWhereSumsOutgrowSixteenBitsOnEveryTarget) {
  std::size_t accepted = 0;
  for_all_seeds(30, [&](Random& random) {
    const IntegralCascade cascade =
        random_cascade({.type = random.chance(0.3) ? FeatureType::kLbp : FeatureType::kHaar,
                        .largest_side = 25 + 75 * random.below(3) / 2},
                       random);
    // Black and white patches take features to their limits.
    GrayImage picture =
        synthetic::clutter({cascade.window.width + 40, cascade.window.height + 12}, random.next());
    for (std::uint8_t& pixel : std::span(picture.row(0), picture.size().area()))
      pixel = pixel > 100 ? 255 : 0;
    const DetectOptions options{.max_size = cascade.window, .step = 1 + random.below(2)};
    accepted += expect_plain_verdicts(cascade, Pyramid(picture, cascade.window, options), random);
  });
  EXPECT_GT(accepted, 500U);
}

TEST(Scan, IsExactForLargeBrightTiltedRectangles) {
  Random random(1);
  GrayImage picture = noise({200, 160}, random);
  for (std::uint8_t& pixel : std::span(picture.row(0), picture.size().area())) pixel |= 0xC0U;
  for (const int height : {12, 70}) {
    for (const int width : {15, 70}) {
      // The first part's sum outgrows 16 bits, and the second balances it on average.
      const auto weight = static_cast<float>(width * height) / 4;
      const IntegralCascade cascade{
          .window = {144, 144},
          .features = {{.rects = {{{70, 0, width, height}, -1}, {{70, 0, 2, 2}, weight}},
                        .tilted = true}},
          .stages = {{.weak = {{.nodes = {{}}, .outputs = {0, 1}}}, .threshold = 0.5}},
          .min_deviation = 1};
      for (const int step : {1, 2}) {
        const DetectOptions options{.max_size = cascade.window, .step = step};
        EXPECT_GT(expect_plain_verdicts(cascade, Pyramid(picture, cascade.window, options), random),
                  50U);
      }
    }
  }
}

TEST(Scan, PacksTheSurvivorsOfLongCascadesOnEveryTarget) {
  std::size_t accepted = 0;
  for_all_seeds(12, [&](Random& random) {
    const IntegralCascade cascade =
        random_cascade({.type = random.chance(0.3) ? FeatureType::kLbp : FeatureType::kHaar,
                        .largest_side = 14,
                        .least_stages = 40},
                       random);
    const Program program = compile(cascade, chain_of(cascade), 1, cascade.window);
    EXPECT_LT(program.first_packed_pass, std::ssize(program.passes));
    const GrayImage picture = synthetic::clutter({70, 50}, random.next());
    accepted += expect_plain_verdicts(
        cascade, Pyramid(picture, cascade.window, {.scale_factor = 2}), random);
  });
  EXPECT_GT(accepted, 500U);
}

TEST(Scan, CountsTheWeakClassifiersThatEachWindowMeets) {
  for_all_seeds(10, [](Random& random) {
    IntegralCascade cascade = random_cascade({}, random);
    for (Stage& stage : cascade.stages)
      stage.threshold -= 1e-3F;  // Counts within a pass leave ties unsettled.
    const GrayImage picture = synthetic::clutter({70, 60}, random.next());
    const DetectOptions options{.max_size = cascade.window, .step = 1, .overhang = 0};
    ScanCounts counts;
    Detector(Cascade(cascade)).detect(picture, options, &counts);

    ScanCounts expected{.survivors = std::vector<std::uint64_t>(cascade.stages.size())};
    ReferenceEvaluator evaluator(cascade);
    for (int y = 0; y + cascade.window.height <= 60; ++y) {
      for (int x = 0; x + cascade.window.width <= 70; ++x, ++expected.windows) {
        evaluator.set_window(
            picture.view().crop({x, y, cascade.window.width, cascade.window.height}));
        const WindowResult verdict = evaluator.run(chain_of(cascade));
        for (int i = 0;
             !verdict.flat && i <= verdict.stages_passed && i < std::ssize(cascade.stages); ++i) {
          expected.weak_evaluations += cascade.stages[i].weak.size();
          expected.survivors[i] += i < verdict.stages_passed ? 1 : 0;
        }
      }
    }
    EXPECT_EQ(counts.windows, expected.windows);
    EXPECT_EQ(counts.survivors, expected.survivors);
    EXPECT_EQ(counts.weak_evaluations, expected.weak_evaluations);
  });
}

TEST(Detector, FindsNothingInFlatEmptyOrTinyPictures) {
  const Detector detector(Cascade(passing_everything({8, 8})));
  Random random(1);
  for (const GrayImage& picture :
       {GrayImage({60, 60}, 255), GrayImage(), noise({1, 1}, random), noise({300, 2}, random)}) {
    EXPECT_TRUE(detector.detect(picture, {.min_score = 0}).empty());
    EXPECT_TRUE(detector.detect_like_opencv(picture, {.min_neighbors = 0}).empty());
  }
}

TEST(Detector, ObeysSizeLimitsExactlyAndKeepsBoxesInside) {
  const Detector detector(Cascade(passing_everything({24, 24})));
  const GrayImage picture = synthetic::clutter({120, 90}, 1);
  for (const int side : {12, 30}) {
    const auto found = detector.detect(
        picture, {.min_size = {side, side}, .max_size = {side, side}, .min_score = 0});
    ASSERT_FALSE(found.empty());
    for (const Detection& detection : found) {
      EXPECT_EQ(detection.box.size(), (Size{side, side}));
      EXPECT_EQ(intersect(detection.box, picture.view().bounds()), detection.box);
    }
  }
  EXPECT_EQ(detector.detect(picture, {.min_size = {30, 31}, .max_size = {30, 31}, .min_score = 0})
                .at(0)
                .box.size(),
            (Size{30, 30}));
  EXPECT_THAT(error_from([&] { detector.detect(picture, {.max_size = {20, 20}}); }),
              HasSubstr("under the smallest box"));
  EXPECT_THAT(error_from([&] { detector.detect(picture, {.scale_factor = 1}); }),
              HasSubstr("scale_factor"));
}

TEST(Detector, GivesTheSameBoxesOnAnyThreadsAndStride) {
  Random random(6);
  const Detector detector(Cascade(random_cascade({}, random)));
  const GrayImage whole = synthetic::clutter({400, 330}, 2);
  const GrayView part = whole.view().crop({7, 3, 380, 320});
  const auto expected = detector.detect(GrayImage(part), {.min_score = 0, .threads = 1});
  ASSERT_FALSE(expected.empty());
  EXPECT_EQ(detector.detect(part, {.min_score = 0, .threads = 4}), expected);
}

TEST(Detector, FollowsAStageTreeWhereOpenCvChainsIt) {
  IntegralCascade cascade = passing_everything({8, 8});
  cascade.stages.resize(3, cascade.stages[0]);
  cascade.stages[1].threshold = 5;  // This branch rejects everything, and its sibling nothing.
  cascade.stages[2].parent = 0;
  const Detector detector((Cascade(cascade)));
  const GrayImage picture = synthetic::clutter({40, 40}, 3);
  EXPECT_FALSE(detector.detect(picture, {.min_score = 0}).empty());
  EXPECT_TRUE(detector.detect_like_opencv(picture, {.min_neighbors = 0}).empty());
}

TEST(Merge, WindowsAlongATurnedLongObjectBecomeOneBoxAtItsCentre) {
  std::vector<Vote> votes;
  for (int along = -3; along <= 3; ++along)
    votes.push_back({{100 + 4 * along, 50 + 2 * along, 56, 12}, 1});
  EXPECT_GT(merge_votes(votes).size(), 1U);
  const std::vector<Proposal> merged = merge_votes(votes, {56, 12}, {56, 40});
  ASSERT_EQ(merged.size(), 1U);
  EXPECT_EQ(merged[0].box, to_subpixels({100, 50, 56, 12}));
}

TEST(Merge, GivesOneBoxForEachObjectBestFirst) {
  const std::vector<Proposal> merged = merge_votes({{{10, 10, 20, 20}, 1},
                                                    {{12, 10, 20, 20}, 1},
                                                    {{200, 50, 40, 40}, 3},
                                                    {{205, 55, 12, 12}, 1},     // Inside the last.
                                                    {{31, 10, 20, 20}, 0.5}});  // Beside the first.
  ASSERT_EQ(merged.size(), 3U);
  EXPECT_EQ(merged[0].box, to_subpixels({200, 50, 40, 40}));
  EXPECT_EQ(merged[1].box, to_subpixels({11, 10, 20, 20}));
  EXPECT_EQ(merged[1].windows, 2);
  EXPECT_EQ(merged[2].box, to_subpixels({31, 10, 20, 20}));
}

}  // namespace
}  // namespace haarvest
