// The deep pyramid, through the built-in model that has one.

#include <nlohmann/json.hpp>

#include "haarvest/export_c.h"
#include "propose/deep/pyramid.h"
#include "support/channels.h"
#include "synthetic/synthetic.h"

namespace haarvest {
namespace {

const Cascade& any_pose() {
  static const Cascade model = load_cascade("face-any-pose");
  return model;
}

/// A drawn head, which is face enough to be a candidate.
void draw_head(GrayImage& picture, const Rect& box) {
  const auto in_oval = [](double x, double y, double across, double down) {
    return std::hypot(x / across, y / down) < 1;
  };
  for (int y = std::max(box.y, 0); y < std::min(box.bottom(), picture.size().height); ++y) {
    for (int x = std::max(box.x, 0); x < std::min(box.right(), picture.size().width); ++x) {
      const double u = (x + 0.5 - box.x) / box.width - 0.5;
      const double v = (y + 0.5 - box.y) / box.height - 0.5;
      if (!in_oval(u, v, 0.5, 0.5)) continue;
      const bool is_dark = v < -0.33 || in_oval(std::abs(u) - 0.2, v + 0.05, 0.09, 0.035) ||
                           in_oval(std::abs(u) - 0.2, v + 0.14, 0.13, 0.015);
      const bool is_shaded = in_oval(u, v - 0.27, 0.17, 0.03) || in_oval(u, v - 0.13, 0.09, 0.025);
      picture.row(y)[x] = static_cast<std::uint8_t>(is_dark     ? 40
                                                    : is_shaded ? 100
                                                                : 200 - 200 * u * u);
    }
  }
}

double best_overlap(const std::vector<Detection>& found, const Rect& box) {
  double best = 0;
  for (const Detection& detection : found) best = std::max(best, overlap(detection.box, box));
  return best;
}

TEST(Pyramid, IsSavedWholeAndADamagedFileIsRefused) {
  const std::string text = format_cascade(mirrored(any_pose()), ModelFormat::kJson);
  EXPECT_TRUE(parse_cascade(text) == mirrored(any_pose()));
  EXPECT_THAT(text,
              AllOf(HasSubstr("\"version\": 3"), HasSubstr("ImageNet"), HasSubstr("FairFace")));
  auto json = nlohmann::json::parse(text);
  json["pyramid"]["head"]["weights"] = "AAAA";
  EXPECT_THAT(error_from([&] { parse_cascade(json.dump()); }),
              AllOf(HasSubstr("head"), HasSubstr("bytes of weights")));
  json["classes"] = {"a", "b"};
  EXPECT_THAT(error_from([&] { parse_cascade(json.dump()); }), HasSubstr("one name"));
}

TEST(Pyramid, FindsTheSameOnEveryTargetAndThreadCountInPicturesOfAnyShape) {
  Random random(1);
  const Detector detector(any_pose());
  std::size_t count = 0;
  for (const Size size : {Size{90, 70}, Size{1, 1}, Size{1400, 3}}) {
    Picture picture = colour_noise(size, random);
    draw_head(picture, {20, 10, 36, 48});
    const std::vector<Detection> wanted = detector.detect(picture, {.min_score = 0, .threads = 1});
    count += wanted.size();
    on_every_target([&] { EXPECT_EQ(detector.detect(picture, {.min_score = 0}), wanted); });
  }
  EXPECT_GT(count, 0U);
}

TEST(Pyramid, FindsAnObjectOfAnySizeOnceAndKeepsToLimits) {
  const Detector detector(any_pose());
  for (const int width : {18, 45, 110, 300}) {
    GrayImage picture({width + 60, 4 * width / 3 + 40}, 90);
    const Rect head{30, 20, width, 4 * width / 3};
    draw_head(picture, head);
    const std::vector<Detection> found = detector.detect(picture, {.min_score = 0.1});
    EXPECT_EQ(found.size(), 1U) << width;
    EXPECT_GT(best_overlap(found, head), 0.5) << width;
    EXPECT_THAT(detector.detect(picture, {.min_size = {2 * width, 2 * width}, .min_score = 0.1}),
                testing::IsEmpty());
    EXPECT_THAT(detector.detect(picture, {.max_size = {width / 2, width / 2}, .min_score = 0.1}),
                testing::IsEmpty());
  }
}

TEST(Pyramid, LosesNothingWhereTilesMeet) {
  GrayImage picture({1600, 112}, 90);
  for (const int left : {735, 770, 800}) {
    const Rect head{left, 16, 60, 80};
    GrayImage with_head = picture;
    draw_head(with_head, head);
    const std::vector<Detection> found = Detector(any_pose()).detect(with_head, {.min_score = 0.1});
    EXPECT_EQ(found.size(), 1U) << left;
    EXPECT_GT(best_overlap(found, head), 0.5) << left;
  }
}

TEST(Pyramid, EnlargesOrShrinksThePictureForTheLeastSize) {
  EXPECT_EQ(deep::finest_scale(0), 1);
  EXPECT_EQ(deep::finest_scale(6), 2);
  EXPECT_EQ(deep::finest_scale(40), 1);
  EXPECT_EQ(deep::finest_scale(130), 0.25);
  EXPECT_EQ(Detector(any_pose()).harmless_shrink({4000, 3000}, {}), 1);
}

TEST(Pyramid, ScoresACropAndSaysWhatItCannotDo) {
  GrayImage crop({48, 64}, 90);
  const Detector detector(any_pose());
  const CropScore empty = detector.score_crop(crop);
  draw_head(crop, crop.view().bounds());
  EXPECT_FALSE(empty.accepted);
  EXPECT_GT(detector.score_crop(crop).score, empty.score);
  EXPECT_THAT(error_from([] { format_c(any_pose(), "model"); }), HasSubstr("export `face`"));
}

}  // namespace
}  // namespace haarvest
