// The pixel kernels against plain formulas, which needs no OpenCV and so runs on every machine.

#include <hwy/targets.h>

#include "image/resize.h"
#include "image/turned_box.h"
#include "support/support.h"

namespace haarvest {
namespace {

/// The source pixel before an output's centre, the one after, and the latter's weight in 256ths.
std::array<int, 3> taps(int index, int source, int target) {
  const double at =
      std::clamp(1 / (1.0 * target / source) * (index + 0.5) - 0.5, 0.0, source - 1.0);
  const int first = static_cast<int>(at);
  return {first, std::min(first + 1, source - 1), static_cast<int>(std::rint((at - first) * 256))};
}

#if HWY_ARCH_ARM_A64
TEST(Targets, IncludeNeonOnArm) {
  EXPECT_THAT(hwy::SupportedAndGeneratedTargets(), testing::Contains(HWY_NEON));
}
#endif

TEST(Resize, EqualsThePlainFormulaOnEveryTarget) {
  for_all_seeds(30, [](Random& random) {
    const GrayImage source = noise({1 + random.below(200), 1 + random.below(30)}, random);
    GrayImage expected(Size{1 + random.below(120), 1 + random.below(30)});
    for (int y = 0; y < expected.height(); ++y) {
      const auto [upper, lower, down] = taps(y, source.height(), expected.height());
      for (int x = 0; x < expected.width(); ++x) {
        const std::array<int, 3> tap = taps(x, source.width(), expected.width());
        const auto along = [&](const std::uint8_t* row) {
          return row[tap[0]] * (256 - tap[2]) + row[tap[1]] * tap[2];
        };
        expected.row(y)[x] =
            (along(source.row(upper)) * (256 - down) + along(source.row(lower)) * down + 32768) >>
            16;
      }
    }
    on_every_target([&] {
      EXPECT_EQ(resize_part(source, expected.size(), expected.view().bounds()), expected);
    });
  });
}

TEST(Gray, EqualsThePlainFormulaOnEveryTarget) {
  for_all_seeds(20, [](Random& random) {
    const int channels = 3 + random.below(2);
    GrayImage expected(Size{1 + random.below(100), 3});
    const GrayImage bytes = noise({channels * expected.width() + 5, 3}, random);
    for (int y = 0; y < 3; ++y) {
      for (int x = 0; x < expected.width(); ++x) {
        const std::uint8_t* rgb = bytes.row(y) + channels * x;
        expected.row(y)[x] = (9798 * rgb[0] + 19235 * rgb[1] + 3735 * rgb[2] + 16384) >> 15;
      }
    }
    const ChannelOrder order = channels == 3 ? ChannelOrder::kRgb : ChannelOrder::kRgba;
    on_every_target(
        [&] { EXPECT_EQ(to_gray(bytes.row(0), expected.size(), bytes.width(), order), expected); });
  });
}

TEST(Warp, IsWithinTwoLevelsOfFloatingPointAndTheSameOnEveryTarget) {
  for_all_seeds(200, [](Random& random) {
    const GrayImage source = noise({1 + random.below(80), 1 + random.below(60)}, random);
    const Size size{1 + random.below(70), 20};
    // Nearly level lines have a way of their own, and so its limits are tried.
    const double angle = random.within(random.chance(0.3) ? 4 : 0.3);
    const Homography map = about_middles(
        Homography::scale(random.within(6), random.within(3)).then(Homography::turn(angle)), size,
        source.size());
    const GrayImage result = warp(source, map, size);
    for (int y = 0; y < size.height; ++y) {
      for (int x = 0; x < size.width; ++x)
        ASSERT_NEAR(result.row(y)[x], sample(source, map({x + 0.5, y + 0.5})), 2);
    }
    on_every_target([&] { EXPECT_EQ(warp(source, map, size), result); });
  });
}

TEST(TurnedBox, HasTheAreasThatGeometryGives) {
  const Rect bar{0, 40, 100, 20};
  EXPECT_NEAR(common_area({bar, 0}, {bar, 90}), 400, 1e-6);
  EXPECT_NEAR(common_area({bar, 33}, {bar, 213}), 2000, 1e-6);
  EXPECT_NEAR(common_area({bar, 0}, {{50, 50, 100, 20}, 0}), 500, 1e-6);
  EXPECT_EQ(common_area({bar, 45}, {{40, 0, 100, 20}, 45}), 0);
  EXPECT_EQ((TurnedBox{bar, 90}.bounds()), (Rect{40, 0, 20, 100}));
  EXPECT_LT((TurnedBox{bar, 30}.corners()[0].y), 40) << "clockwise lifts the left end";
}

}  // namespace
}  // namespace haarvest
