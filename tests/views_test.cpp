// Several models, mirror images, angles, regions and equalisation.

#include "detect/merge.h"
#include "image/equalize.h"
#include "image/turned_box.h"
#include "propose/integral/reference_evaluator.h"
#include "propose/integral/scanner.h"
#include "support/support.h"
#include "synthetic/synthetic.h"

namespace haarvest {
namespace {

IntegralCascade any_cascade(Random& random) {
  return random_cascade({random.chance(0.3) ? FeatureType::kLbp : FeatureType::kHaar}, random);
}

double distance(const Rect& box, double x, double y) {
  return std::hypot(centre_of(box).x - x, centre_of(box).y - y);
}

TEST(SeveralModels, GiveTheRawWindowsOfSeparatePassesOnEveryTarget) {
  std::size_t accepted = 0;
  for_all_seeds(25, [&](Random& random) {
    const std::vector cascades{any_cascade(random), any_cascade(random), any_cascade(random)};
    const Size size = random.chance(0.3) ? Size{520 + random.below(600), 30}
                                         : Size{5 + random.below(80), 5 + random.below(300)};
    const GrayImage picture = synthetic::clutter(size, random.next());
    const DetectOptions options{.scale_factor = 1.5,
                                .min_size = random.chance(0.2) ? Size{25, 25} : Size{},
                                .step = random.below(3),
                                .overhang = random.between(0, 0.4)};
    Octaves octaves;
    octaves.reset(picture);
    std::vector<Scanner> scanners;
    std::vector<Pyramid> pyramids;
    std::vector<ScanResult> alone;
    for (const IntegralCascade& cascade : cascades) {
      scanners.emplace_back(cascade, routes_of(cascade), Size{25, 25});
      pyramids.emplace_back(octaves, cascade.window, options);
      const Pyramid own(picture, cascade.window, options);
      alone.push_back(Scanner(cascade, routes_of(cascade)).scan(own, bands_of(own)));
      accepted += alone.back().hits.size();
    }
    on_every_target([&] {
      const std::vector<ScanResult> together = Scanner::scan_together(scanners, pyramids);
      for (std::size_t i = 0; i < cascades.size(); ++i) {
        EXPECT_EQ(together[i].hits, alone[i].hits);
        EXPECT_EQ(together[i].counts.windows, alone[i].counts.windows);
      }
    });
  });
  EXPECT_GT(accepted, 2000U);
}

TEST(Mirror, JudgesAWindowAsTheModelJudgesItsMirrorImage) {
  int compared = 0;
  for_all_seeds(60, [&](Random& random) {
    const Cascade cascade(any_cascade(random));
    const Cascade image = mirrored(cascade);
    const GrayImage window = noise(cascade.integral()->window, random);
    WindowSums sums;
    WindowSums mirror_sums;
    sums.assign(window, true);
    mirror_sums.assign(reorient(window, 1), true);
    if (cascade.integral()->feature_type == FeatureType::kLbp) {
      ReferenceEvaluator evaluator(*cascade.integral());
      ReferenceEvaluator mirror_evaluator(*image.integral());
      evaluator.set_window(window);
      mirror_evaluator.set_window(reorient(window, 1));
      EXPECT_EQ(evaluator.run(chain_of(*cascade.integral())).total,
                mirror_evaluator.run(chain_of(*image.integral())).total);
      return;
    }
    for (std::size_t i = 0; i < cascade.integral()->features.size(); ++i) {
      const Feature& feature = cascade.integral()->features[i];
      if (feature.tilted && feature.rects[0].rect.x == feature.rects[0].rect.height) continue;
      EXPECT_EQ(
          integral_family(FeatureType::kHaar).value(sums, feature),
          integral_family(FeatureType::kHaar).value(mirror_sums, image.integral()->features[i]));
      compared += feature.tilted ? 1 : 0;
    }
  });
  EXPECT_GT(compared, 20);
}

TEST(SeveralModels, KeepTheBetterOfTwoThatMatchAndAPartInsideAWhole) {
  Random random(1);
  const std::vector models{Cascade(any_cascade(random), {.min_score = 100}),
                           Cascade(any_cascade(random))};
  const Detection whole{{0, 0, 100, 100}, 300, 1, 0, 0};
  const Detection same{{10, 0, 100, 100}, 80, 1, 0, 1};  // Four times its threshold.
  const Detection part{{30, 20, 20, 20}, 200, 1, 0, 0};
  EXPECT_EQ(merge_views({whole, same, part}, models), (std::vector{same, part}));
}

TEST(Views, TurnedAndMirroredObjectsAreFoundOnceWithTheirAngleAndModel) {
  const Cascade sign = sign_model();
  const Detector detector(sign);
  for (const double angle : {-40.0, 30.0}) {
    GrayImage picture = synthetic::clutter({200, 130}, 7);
    draw_sign(picture, 150, 45, 44, angle);
    const auto found = detector.detect(picture, {.angles = angle_range(-45, 45, 15)});
    ASSERT_FALSE(found.empty());
    EXPECT_LT(distance(found[0].box, 150, 45), 4);
    EXPECT_NEAR(found[0].box.width, 44, 6);
    EXPECT_NEAR(found[0].angle, angle, 8);
    EXPECT_EQ(std::count_if(found.begin(), found.end(),
                            [](const Detection& d) { return distance(d.box, 150, 45) < 30; }),
              1);
    EXPECT_EQ(detector.detect(picture, {.threads = 1, .angles = angle_range(-45, 45, 15)}), found);
  }

  IntegralCascade pointing_left = *sign.integral();
  for (Feature& feature : pointing_left.features) {
    for (WeightedRect& part : feature.rects)
      part.rect = reorient(part.rect, sign.integral()->window, 4);
  }
  const Cascade left(pointing_left, *sign);
  GrayImage picture = synthetic::clutter({200, 130}, 8);
  draw_sign(picture, 140, 50, 40, -90);
  draw_sign(picture, 50, 80, 40, 90);
  const auto found = Detector::of({left, mirrored(left)}).detect(picture);
  ASSERT_GE(found.size(), 2U);
  for (const Detection& d : {found[0], found[1]}) {
    EXPECT_LT(d.model == 0 ? distance(d.box, 140, 50) : distance(d.box, 50, 80), 4);
  }
  EXPECT_NE(found[0].model, found[1].model);
}

TEST(Views, ARegionAndEqualisationEqualPreparingThePictureFirst) {
  for_all_seeds(10, [](Random& random) {
    const Detector detector{Cascade(any_cascade(random))};
    const GrayImage picture = synthetic::clutter({120, 100}, random.next());
    const Rect region{30, 20, 200, 60};
    GrayImage prepared;
    equalize(picture.view().crop({30, 20, 90, 60}), prepared);
    const auto moved = [](auto found) {
      for (auto& d : found) d.box = {d.box.x + 30, d.box.y + 20, d.box.width, d.box.height};
      return found;
    };
    EXPECT_EQ(detector.detect(picture, {.min_score = 0, .equalize = true, .region = region}),
              moved(detector.detect(prepared, {.min_score = 0})));
    EXPECT_EQ(detector.detect_like_opencv(picture, {.equalize = true, .region = region}),
              moved(detector.detect_like_opencv(prepared)));
    EXPECT_THAT(error_from([&] { detector.detect(picture, {.region = {120, 0, 9, 9}}); }),
                HasSubstr("outside the 120x100 picture"));
  });
}

TEST(Views, AnglesRunFromFirstToLastAndAFullTurnHasNoDouble) {
  EXPECT_EQ(angle_range(-30, 40, 30), (std::vector<double>{-30, 0, 30}));
  EXPECT_EQ(angle_range(-180, 180, 90), (std::vector<double>{-180, -90, 0, 90}));
  EXPECT_THROW(angle_range(10, -10, 5), OptionError);
  EXPECT_THROW(angle_range(0, 10, 0), OptionError);
}

}  // namespace
}  // namespace haarvest
