#include "propose/integral/coarse_to_fine.h"

#include "support/support.h"
#include "synthetic/synthetic.h"

namespace haarvest {
namespace {

bool in_scan_order(const Hit& a, const Hit& b) {
  return std::tie(a.level, a.y, a.x) < std::tie(b.level, b.y, b.x);
}

CoarseToFine::Cover any_cover(Random& random) {
  return random.chance(0.5) ? CoarseToFine::Cover::kOnce : CoarseToFine::Cover::kTwice;
}

TEST(CoarseToFine, GivesSomeOfAWholeScansHitsOnEveryTarget) {
  std::size_t found = 0;
  for_all_seeds(15, [&](Random& random) {
    IntegralCascade cascade =
        random_cascade({random.chance(0.3) ? FeatureType::kLbp : FeatureType::kHaar}, random);
    cascade.coarse_stages = 1;
    const GrayImage picture =
        synthetic::clutter({5 + random.below(150), 5 + random.below(90)}, random.next());
    const DetectOptions options{.scale_factor = random.between(1.08, 1.3),
                                .overhang = random.between(0, 0.4)};
    const Pyramid pyramid(picture, cascade.window, options);
    const Scanner whole(cascade, {chain_of(cascade)});
    const Scanner coarse(cascade, {coarse_route(cascade)});
    const std::vector<Hit> all = whole.scan(pyramid, bands_of(pyramid)).hits;
    const CoarseToFine search(pyramid, options.scale_factor, any_cover(random));
    const auto run = [&] {
      return search.look_closer(whole, coarse.scan(search.coarse(), bands_of(search.coarse())))
          .hits;
    };
    const std::vector<Hit> some = run();
    std::vector<Hit> common;
    std::set_intersection(all.begin(), all.end(), some.begin(), some.end(),
                          std::back_inserter(common), in_scan_order);
    EXPECT_EQ(common, some);
    on_every_target([&] { EXPECT_EQ(run(), some); });
    found += some.size();
  });
  EXPECT_GT(found, 1000U);
}

TEST(CoarseToFine, ReachesEveryLevelAndMostWindowsWhenAllArePromising) {
  for_all_seeds(10, [](Random& random) {
    const IntegralCascade open{.window = {12, 10}, .feature_type = FeatureType::kLbp};
    const GrayImage picture = noise({60 + random.below(80), 60 + random.below(40)}, random);
    const DetectOptions options{.scale_factor = random.between(1.03, 1.3), .max_size = {36, 30}};
    const Pyramid pyramid(picture, open.window, options);
    const Scanner scanner(open, {Route{}});
    const CoarseToFine search(pyramid, options.scale_factor, any_cover(random));
    const auto some =
        search.look_closer(scanner, scanner.scan(search.coarse(), bands_of(search.coarse()))).hits;
    const auto all = scanner.scan(pyramid, bands_of(pyramid)).hits;
    EXPECT_GT(search.thinning(), 1);
    EXPECT_GT(some.size(), all.size() * 9 / 10);
    for (int level = 0; level < std::ssize(pyramid.levels()); ++level)
      EXPECT_THAT(some, testing::Contains(testing::Field(&Hit::level, level)));
  });
}

TEST(CoarseToFine, FindsTheSignsWithLessWorkAndIsSavedWithTheModel) {
  IntegralCascade data = *sign_model().integral();
  data.coarse_stages = 0;
  const Cascade whole(data);
  data.coarse_stages = std::min(8, static_cast<int>(data.stages.size()));
  const Cascade coarse = parse_cascade(format_cascade(Cascade(data), ModelFormat::kJson));
  ASSERT_EQ(coarse.integral()->coarse_stages, data.coarse_stages);

  const std::vector<Scene> scenes = sign_scenes(20, 3);
  const Evaluation before = evaluate(Detector(whole), scenes, {});
  const Evaluation after = evaluate(Detector(coarse), scenes, {});
  EXPECT_GE(after.at_false_detections(1).found, before.at_false_detections(1).found - 1);
  EXPECT_LT(after.counts.weak_evaluations, before.counts.weak_evaluations);
  const GrayImage picture = *scenes[0].load({});
  EXPECT_EQ(Detector(coarse).detect(picture, {.step = 1}),
            Detector(whole).detect(picture, {.step = 1}));

  data.coarse_stages = static_cast<int>(data.stages.size()) + 1;
  EXPECT_EQ(Detector(Cascade(data)).detect(picture), Detector(whole).detect(picture));
  data.coarse_stages = -1;
  EXPECT_THAT(error_from([&] { Cascade{data}; }), HasSubstr("coarse stages"));
}

}  // namespace
}  // namespace haarvest
