#include <map>
#include <set>

#include "boost/quantize.h"
#include "propose/integral/haar/source.h"
#include "propose/integral/reference_evaluator.h"
#include "propose/integral/table_evaluator.h"
#include "propose/integral/window_source.h"
#include "propose/integral/window_sums.h"
#include "support/support.h"

namespace haarvest {
namespace {

FeaturePool pool_of(Size window, HaarSet set, bool free_middle = false) {
  return {window, FeatureType::kHaar, {shapes_of(set), free_middle}};
}

TEST(FeaturePool, HasThePublishedCountsAt24x24) {
  EXPECT_EQ(pool_of({24, 24}, HaarSet::kBasic).all().size(), 162336U);
  EXPECT_EQ(pool_of({24, 24}, HaarSet::kCore).all().size(), 210400U);
  EXPECT_EQ(pool_of({24, 24}, HaarSet::kAll).all().size(), 261600U);
  EXPECT_EQ(FeaturePool({24, 24}, FeatureType::kLbp).all().size(), 8464U);
}

TEST(FeaturePool, CountsNumbersAndDrawsWhatItLists) {
  for (const FeaturePool& pool :
       {pool_of({7, 6}, HaarSet::kAll, true), pool_of({5, 8}, HaarSet::kAll),
        FeaturePool({9, 7}, FeatureType::kLbp)}) {
    const std::vector<FeatureId> all = pool.all();
    ASSERT_EQ(all.size(), pool.size());
    Random random(1);
    std::map<FeatureId, int> draws;
    for (std::size_t i = 0; i < 60 * all.size(); ++i) ++draws[pool.draw(random)];
    EXPECT_EQ(draws.size(), all.size());
    for (std::size_t i = 0; i < all.size(); ++i) {
      ASSERT_EQ(pool.at(i), all[i]);
      ASSERT_EQ(
          pool.geometry(pool.at(pool.index_of(pool.geometry(all[i]).feature()).value())).feature(),
          pool.geometry(all[i]).feature());
      ASSERT_NEAR(draws[all[i]], 60, 40);
      for (const FeatureId near : pool.neighbours(all[i])) ASSERT_TRUE(pool.contains(near));
    }
  }
}

TEST(FeaturePool, FeaturesFitAndIgnoreBrightness) {
  const FeaturePool pool = pool_of({10, 9}, HaarSet::kAll, true);
  Random random(2);
  GrayImage dark = noise(pool.window(), random);
  GrayImage bright = dark;
  for (int i = 0; i < 90; ++i) bright.row(0)[i] = (dark.row(0)[i] /= 2) + 100;
  WindowSums in_dark, in_bright;
  in_dark.assign(dark, true);
  in_bright.assign(bright, true);
  for (const FeatureId id : pool.all()) {
    const Feature feature = pool.geometry(id).feature();
    for (const WeightedRect& part : feature.rects)
      ASSERT_TRUE(fits(part.rect, feature.tilted, pool.window()));
    ASSERT_NEAR(pool.family().value(in_dark, feature), pool.family().value(in_bright, feature),
                1e-5)
        << pool.describe(id);
  }
}

TEST(FeaturePool, HoldsOnlyTheChosenShapes) {
  const FeaturePool pool({8, 8}, FeatureType::kHaar, {{HaarShape::kChecker}});
  for (const FeatureId id : pool.all()) EXPECT_EQ(pool.geometry(id).count, 3);
  EXPECT_GT(pool_of({8, 8}, HaarSet::kBasic, true).size(), pool_of({8, 8}, HaarSet::kBasic).size());
}

TEST(WindowSource, EqualsThePlainEvaluatorOnEveryTarget) {
  on_every_target([] {
    for_all_seeds(12, [](Random& random) {
      const bool lbp = random.chance(0.3);
      const FeaturePool pool({6 + random.below(20), 6 + random.below(20)},
                             lbp ? FeatureType::kLbp : FeatureType::kHaar,
                             {shapes_of(HaarSet::kAll), true});
      std::vector<GrayImage> windows;
      for (int i = random.below(70); i >= 0; --i) windows.push_back(noise(pool.window(), random));
      const auto source =
          make_window_source(pool, std::vector<GrayView>(windows.begin(), windows.end()), 1);
      std::vector<float> values(windows.size());
      WindowSums sums;
      for (int trial = 0; trial < 20; ++trial) {
        const FeatureId id = pool.draw(random);
        const Feature feature = pool.geometry(id).feature();
        source->compute(id, values);
        for (std::size_t i = 0; i < windows.size(); ++i) {
          sums.assign(windows[i], true);
          ASSERT_EQ(values[i], pool.family().value(sums, feature));
          ASSERT_EQ(values[i], source->value(id, i));
        }
      }
    });
  });
}

TEST(TableEvaluator, EqualsThePlainEvaluatorOnEveryTarget) {
  for_all_seeds(20, [](Random& random) {
    const IntegralCascade cascade =
        random_cascade({random.chance(0.3) ? FeatureType::kLbp : FeatureType::kHaar}, random);
    const GrayImage picture = noise({60, 60}, random);
    const GrayImage blank(cascade.window);
    std::vector<GrayView> windows{blank};
    for (std::size_t i = random.below(TableEvaluator::kGroup); i > 0; --i) {
      windows.push_back(picture.view().crop(
          {random.below(30), random.below(30), cascade.window.width, cascade.window.height}));
    }
    const WeakClassifier& weak = cascade.stages[random.below(cascade.stages.size())].weak[0];
    on_every_target([&] {
      TableEvaluator table(cascade);
      table.set_windows(windows);
      std::vector<float> outputs(windows.size());
      table.write_outputs(weak, outputs.data());
      ReferenceEvaluator plain(cascade);
      for (std::size_t i = 0; i < windows.size(); ++i) {
        plain.set_window(windows[i]);
        ASSERT_EQ(table.flat(i), plain.flat());
        ASSERT_TRUE(plain.flat() || outputs[i] == plain.output(weak));
      }
    });
  });
}

TEST(WindowTable, ProjectsAlikeOnEveryTarget) {
  Random random(3);
  std::vector<GrayImage> windows;
  std::vector<float> factors;
  std::vector<double> expected(std::size_t{9} * 8);
  WindowSums sums;
  for (int i = 0; i < 77; ++i) {
    sums.assign(windows.emplace_back(noise({8, 7}, random)), false);
    factors.push_back(static_cast<float>(random.within(1)));
    for (std::size_t c = 0; c < expected.size(); ++c)
      expected[c] += 1.0 * factors.back() * sums.normaliser() * sums.entries()[c];
  }
  const WindowTable table(std::vector<GrayView>(windows.begin(), windows.end()), false);
  const std::vector<float> first = project(table, factors);
  for (std::size_t c = 0; c < expected.size(); ++c) EXPECT_NEAR(first[c], expected[c], 1e-4);
  on_every_target([&] { EXPECT_EQ(project(table, factors), first); });
}

TEST(QuantizedFeature, PutEachValueBetweenItsCutsOnEveryTarget) {
  on_every_target([] {
    for_all_seeds(20, [](Random& random) {
      std::vector<float> values(2 + random.below(100));
      for (float& value : values)
        value = random.chance(0.1) ? NAN : static_cast<float>(random.within(5));
      QuantizationBuffer buffer;
      const QuantizedFeature levels = equal_width_levels(values, buffer);
      ASSERT_EQ(levels.codes.size(), values.size());
      for (std::size_t i = 0; i < values.size(); ++i) {
        const int code = levels.codes[i];
        ASSERT_EQ(code == levels.count, std::isnan(values[i]));
        if (code == levels.count) continue;
        EXPECT_TRUE(code == 0 || values[i] >= levels.cuts[code - 1] - 1e-4);
        EXPECT_TRUE(code == levels.count - 1 || values[i] <= levels.cuts[code] + 1e-4);
      }
    });
  });
}

TEST(Gabor, RespondsToStripesOfItsOwnDirectionAndWavelength) {
  GrayImage stripes({24, 24});
  for (int i = 0; i < 24 * 24; ++i) stripes.row(0)[i] = i % 24 % 8 < 4 ? 40 : 200;
  const auto source = image_features(std::vector{stripes}, ImageFeatures::kGabor);
  FeatureId strongest = 0;
  for (const FeatureId id : source->all_features()) {
    if (source->value(id, 0) > source->value(strongest, 0)) strongest = id;
  }
  EXPECT_THAT(source->name_of(strongest), HasSubstr("8 px, 0 degrees"));
}

}  // namespace
}  // namespace haarvest
