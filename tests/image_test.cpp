#include <opencv2/imgproc.hpp>

#include "haarvest/samples.h"
#include "image/equalize.h"
#include "image/integral.h"
#include "image/resize.h"
#include "image/warp.h"
#include "support/mats.h"
#include "support/support.h"

namespace haarvest {
namespace {

GrayImage image_of(const cv::Mat& mat) {
  return GrayImage(GrayView{mat.data, mat.cols, mat.rows, static_cast<std::ptrdiff_t>(mat.step)});
}

TEST(Resize, EqualsOpenCvOnEveryTarget) {
  on_every_target([] {
    for_all_seeds(60, [](Random& random) {
      const GrayImage source = noise({1 + random.below(200), 1 + random.below(40)}, random);
      const Size target{1 + random.below(source.width() * 3 / 2), 1 + random.below(50)};
      cv::Mat expected;
      cv::resize(mat_of(source), expected, {target.width, target.height}, 0, 0,
                 cv::INTER_LINEAR_EXACT);
      EXPECT_EQ(resize_part(source, target, {0, 0, target.width, target.height}),
                image_of(expected));
    });
  });
}

TEST(Resize, APartOutsideRepeatsTheEdge) {
  Random random(1);
  const GrayImage source = noise({50, 40}, random);
  cv::Mat expected;
  cv::copyMakeBorder(mat_of(resize_part(source, {31, 23}, {0, 0, 31, 23})), expected, 2, 5, 4, 3,
                     cv::BORDER_REPLICATE);
  EXPECT_EQ(resize_part(source, {31, 23}, {-4, -2, 38, 30}), image_of(expected));
}

TEST(Resize, SmoothShrinkingAveragesAreas) {
  Random random(2);
  const GrayImage source = noise({70, 45}, random);
  cv::Mat expected;
  cv::resize(mat_of(source), expected, {24, 17}, 0, 0, cv::INTER_AREA);
  EXPECT_LE(cv::norm(mat_of(resize_smooth(source, {24, 17})), expected, cv::NORM_INF), 1);
}

TEST(Gray, EqualsOpenCv) {
  Random random(3);
  const GrayImage bytes = noise({240, 10}, random);
  for (const auto& [order, code, channels] : {std::tuple{ChannelOrder::kBgr, cv::COLOR_BGR2GRAY, 3},
                                              {ChannelOrder::kRgb, cv::COLOR_RGB2GRAY, 3},
                                              {ChannelOrder::kBgra, cv::COLOR_BGRA2GRAY, 4},
                                              {ChannelOrder::kRgba, cv::COLOR_RGBA2GRAY, 4}}) {
    cv::Mat expected;
    cv::cvtColor(mat_of(bytes).reshape(channels), expected, code);
    EXPECT_EQ(to_gray(bytes.row(0), {240 / channels, 10}, 240, order), image_of(expected));
  }
}

TEST(IntegralTile, GivesEveryRectanglesSumOnEveryTarget) {
  on_every_target([] {
    for_all_seeds(30, [](Random& random) {
      const Size size{4 + random.below(70), 4 + random.below(20)};
      const GrayImage padded = noise({size.width + IntegralTile::kSlack, size.height}, random);
      const auto layout = IntegralLayout::of_tile({74, 24}, 1 + random.below(2));
      IntegralTile tile;
      tile.reset({layout, size.width, size.height + 1, true});
      for (int y = 0; y < size.height; ++y) tile.append(padded.row(y));
      cv::Mat sums, squares, tilted;
      cv::integral(mat_of(padded.view().crop({0, 0, size.width, size.height})), sums, squares,
                   tilted, CV_32S, CV_32S);

      const auto at = [&](int x, int y, IntegralPlane plane) {
        return tile.sums()[layout.offset(x, y, plane)];
      };
      for (int y = 0; y <= size.height; ++y) {
        for (int x = 0; x <= size.width; ++x) {
          ASSERT_EQ(at(x, y, IntegralPlane::kSums), sums.ptr<std::uint32_t>(y)[x] % 65536);
          ASSERT_EQ(tile.squares(y)[layout.offset(x, 0)], squares.ptr<std::uint32_t>(y)[x]);
          // Every tilted rectangle is made of these smallest ones.
          if (x == 0 || x == size.width || y + 2 > size.height) continue;
          const auto diamond = [&](const auto& t) {
            return (t(x, y) - t(x - 1, y + 1) - t(x + 1, y + 1) + t(x, y + 2)) & 0xFFFF;
          };
          ASSERT_EQ(diamond([&](int u, int v) { return at(u, v, IntegralPlane::kTilted); }),
                    diamond([&](int u, int v) { return tilted.ptr<std::uint32_t>(v)[u]; }));
        }
      }
    });
  });
}

TEST(Equalize, EqualsOpenCv) {
  for_all_seeds(20, [](Random& random) {
    GrayImage picture = noise({1 + random.below(90), 1 + random.below(90)}, random);
    const int levels = 1 + random.below(random.chance(0.5) ? 3 : 200);
    for (std::int64_t i = 0; i < picture.size().area(); ++i)
      picture.row(0)[i] = 40 + picture.row(0)[i] % levels;
    cv::Mat expected;
    cv::equalizeHist(mat_of(picture), expected);
    GrayImage result;
    equalize(picture, result);
    EXPECT_EQ(result, image_of(expected));
  });
}

TEST(Warp, ReorientingMovesBoxesWithTheirPixels) {
  Random random(4);
  const GrayImage picture = noise({30, 20}, random);
  const Rect box{3, 5, 11, 7};
  for (unsigned orientation = 0; orientation < 8; ++orientation) {
    EXPECT_EQ(
        GrayImage(
            reorient(picture, orientation).view().crop(reorient(box, picture.size(), orientation))),
        reorient(picture.view().crop(box), orientation));
  }
}

TEST(Warp, AViewFromTheSideNarrowsAndIsUndoneByItsInverse) {
  const Homography view = Homography::view(0, radians(60), 0, 1e9).then(Homography::shift(5, 7));
  EXPECT_NEAR(view({10, 4}).x, 10, 1e-6);
  EXPECT_NEAR(view({10, 4}).y, 11, 1e-6);
  const Homography near = Homography::view(0.3, -0.4, 0.5, 40);
  const Point back = near.inverse()(near({8, -3}));
  EXPECT_NEAR(back.x, 8, 1e-9);
  EXPECT_NEAR(back.y, -3, 1e-9);
}

TEST(Crop, AnOverhangingBoxExtendsTheEdge) {
  Random random(5);
  const GrayImage picture = noise({20, 20}, random);
  const GrayImage crop = crop_to(picture, {-3, 0, 10, 10}, {10, 10});
  EXPECT_EQ(crop.row(4)[0], picture.row(4)[0]);
  EXPECT_EQ(crop.row(4)[9], picture.row(4)[6]);
}

}  // namespace
}  // namespace haarvest
