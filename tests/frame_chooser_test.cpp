#include "media/frame_chooser.h"

#include <algorithm>

#include "image/resize.h"
#include "scene/frame_names.h"
#include "support/support.h"

namespace haarvest {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::SizeIs;

constexpr Size kFrameSize{320, 120};

/// Patches of about 8 pixels, with fine grain on them.
GrayImage landscape(int width) {
  Random random(1);
  GrayImage ground =
      resize_smooth(noise({width / 8, kFrameSize.height / 8}, random), {width, kFrameSize.height});
  for (int y = 0; y < ground.height(); ++y) {
    for (int x = 0; x < width; ++x) ground.row(y)[x] = ground.row(y)[x] / 2 + (x + y) % 2 * 20;
  }
  return ground;
}

GrayImage view_from(const GrayImage& ground, int left) {
  return GrayImage(ground.view().crop({left, 0, kFrameSize.width, kFrameSize.height}));
}

void fill_square(GrayImage& picture, int left, int side, std::uint8_t value) {
  for (int y = 0; y < side; ++y) std::fill_n(picture.row(50 + y) + left, side, value);
}

std::vector<std::size_t> chosen_of(int frames, std::size_t count,
                                   const std::function<Picture(int)>& frame) {
  FrameChooser chooser(count);
  for (int number = 0; number < frames; ++number) chooser.add(number, frame(number));
  return std::move(chooser).finish(count);
}

TEST(FrameChooser, SpreadsItsChoiceOverAPanAndPassesOverAPause) {
  const GrayImage ground = landscape(4000);
  const auto left_at = [](std::size_t number) {
    return 10 * static_cast<int>(number < 100 ? number : std::max<std::size_t>(number, 400) - 300);
  };
  const auto chosen = chosen_of(600, 10, [&](int n) { return view_from(ground, left_at(n)); });
  ASSERT_THAT(chosen, SizeIs(10));
  EXPECT_LT(left_at(chosen.front()), 600);
  EXPECT_GT(left_at(chosen.back()), 2400);
  for (std::size_t i = 1; i < chosen.size(); ++i) {
    EXPECT_GT(left_at(chosen[i]) - left_at(chosen[i - 1]), 50);
    EXPECT_LT(left_at(chosen[i]) - left_at(chosen[i - 1]), 700);
  }
}

TEST(FrameChooser, TakesOneFrameOfAStillViewThatShakesAndIsNoisy) {
  const GrayImage ground = landscape(400);
  Random random(2);
  const auto frame = [&](int number) {
    GrayImage picture = view_from(ground, number % 3);
    const GrayImage grain = noise(kFrameSize, random);
    for (int i = 0; i < kFrameSize.area(); ++i) picture.row(0)[i] += grain.row(0)[i] / 16;
    return picture;
  };
  EXPECT_THAT(chosen_of(60, 10, frame), SizeIs(1));
}

TEST(FrameChooser, TakesEachPlaceOfASmallObjectOnce) {
  const GrayImage ground = landscape(320);
  for (const bool by_colour_alone : {false, true}) {
    const auto place_at = [](std::size_t number) { return static_cast<int>(number / 4 % 5); };
    std::vector<int> places;
    const auto frame = [&](int number) {
      Picture picture = ground;
      picture.cb = picture.cr = GrayImage(kFrameSize, 128);
      fill_square(by_colour_alone ? picture.cr : picture, 30 + 51 * place_at(number), 6, 250);
      return picture;
    };
    for (const std::size_t number : chosen_of(60, 20, frame)) places.push_back(place_at(number));
    EXPECT_THAT(places, ElementsAre(0, 1, 2, 3, 4));
  }
}

TEST(FrameChooser, PrefersSharpFrames) {
  const GrayImage ground = landscape(2000);
  auto chosen = chosen_of(150, 8, [&](int number) {
    const GrayImage view = view_from(ground, 10 * number);
    return number % 5 == 3 ? view : resize_smooth(halve(view), kFrameSize);
  });
  ASSERT_THAT(chosen, SizeIs(8));
  for (std::size_t& number : chosen) number %= 5;
  EXPECT_THAT(chosen, Each(3));
}

TEST(FrameChooser, TakesFramesOfAnySizeOrNone) {
  EXPECT_THAT(chosen_of(0, 5, {}), SizeIs(0));
  for (const Size size : {Size{1, 1}, Size{3, 900}, Size{901, 2}})
    EXPECT_THAT(chosen_of(3, 5, [&](int n) { return GrayImage(size, 90 * n); }), SizeIs(3));
}

TEST(FrameNames, SortByTimeAndTellTheirVideo) {
  EXPECT_EQ(frame_file_name("a/clip.mp4", 42, 500), "clip-frame-000042.jpg");
  EXPECT_EQ(frame_file_name("clip.mp4", 42, 1'000'000), "clip-frame-0000042.jpg");
  EXPECT_EQ(video_of_frame("set/day.2-frame-000042.png"), "day.2");
  for (const char* other : {"", "42.jpg", "door-frame-.jpg", "door-frame-2a.jpg"})
    EXPECT_EQ(video_of_frame(other), "");
}

}  // namespace
}  // namespace haarvest
