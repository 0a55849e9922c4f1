// What `redact` hides in pictures, what it says of them, and how its regions are reviewed.

#include "base/errors.h"
#include "haarvest/redact.h"
#include "image/resize.h"
#include "support/clips.h"

namespace haarvest {
namespace {

class RedactRegions : public WithClips {
 protected:
  /// in/0.png has no sign, and in/1.png has one.
  void put_pictures() const {
    put_model();
    GrayImage picture({240, 120}, 128);
    put_picture("in/0.png", picture);
    draw_sign(picture, 60, 60, 48);
    put_picture("in/1.png", picture);
  }

  std::int64_t black_pixels(const std::string& name, Rect part = {}) const {
    const Picture picture = read_picture(folder_ / name);
    const GrayView view = picture.view().crop(
        part.empty() ? picture.view().bounds() : intersect(part, picture.view().bounds()));
    std::int64_t count = 0;
    for (int y = 0; y < view.height; ++y)
      count += std::count(view.row(y), view.row(y) + view.width, 0);
    return count;
  }
};

TEST_F(RedactRegions, SavedOnesGiveTheSameCopiesAgain) {
  put_pictures();
  EXPECT_THAT(ok("redact sign.json in -o first --save-labels regions.json").err,
              HasSubstr("haarvest redact --regions regions.json in -o first"));
  ok("redact --regions regions.json in -o second");
  for (const std::string name : {"/0.png", "/1.png"})
    EXPECT_EQ(get("first" + name), get("second" + name));
  EXPECT_THAT(refused("redact sign.json in -o first --save-labels regions.json", 2),
              HasSubstr("regions.json"));
}

TEST_F(RedactRegions, AnotherDetectorsAreHiddenExactlyAndAnUnlistedPictureIsNotCopied) {
  put_pictures();
  put("boxes.csv", "image,x,y,width,height\nin/0.png,10,20,30,40\n");
  EXPECT_THAT(refused("redact sign.json in --regions boxes.csv --style fill -o out"),
              HasSubstr("in/1.png: boxes.csv does not list it"));
  EXPECT_FALSE(fs::exists(folder_ / "out/1.png"));
  EXPECT_EQ(black_pixels("out/0.png", {10, 20, 30, 40}), 30 * 40);
  EXPECT_EQ(black_pixels("out/0.png"), 30 * 40);
  ok("redact in/0.png --regions boxes.csv --margin 0.1 --style fill -o wider.png");
  EXPECT_EQ(black_pixels("wider.png"), 36 * 48);
}

TEST_F(RedactRegions, TheyAreForPicturesAlone) {
  put_pictures();
  put("boxes.csv", "image,x,y,width,height\nin/0.png,10,20,30,40\n");
  put_clip("clip.mp4", {{}, 3});
  for (const char* option : {"--regions boxes.csv", "--save-labels regions.json"})
    EXPECT_THAT(refused(fmt::format("redact sign.json clip.mp4 -o a.mp4 {}", option), 2),
                HasSubstr("takes pictures"));
  EXPECT_THAT(refused("redact in -o out", 2), HasSubstr("name a model"));
}

TEST_F(RedactRegions, DoubtfulOnesDoNotSilenceTheWarning) {
  put_pictures();
  const Cascade model = load_cascade(folder_ / "sign.json");
  const GrayImage picture = read_picture(folder_ / "in/1.png");
  const auto score = static_cast<float>(Detector(model).detect(picture).at(0).score);
  save_cascade(Cascade(*model.integral(), {.min_score = 2 * score}), folder_ / "strict.json");
  EXPECT_THAT(ok("redact strict.json in -o out").err,
              AllOf(HasSubstr("0.png: nothing was found"), HasSubstr("1.png: only doubtful")));
  EXPECT_THAT(ok("redact sign.json in -o out").err, Not(HasSubstr("1.png: only doubtful")));
}

TEST_F(RedactRegions, ABurstGetsNoLessThanASinglePicture) {
  put_pictures();
  const Cascade model = load_cascade(folder_ / "sign.json");
  const GrayImage picture = read_picture(folder_ / "in/1.png");
  // Between the thresholds for a picture and for a video.
  const auto score = static_cast<float>(Detector(model).detect(picture).at(0).score);
  save_cascade(Cascade(*model.integral(), {.min_score = 6 * score}), folder_ / "strict.json");
  for (int i = 0; i < 9; ++i) put_picture(fmt::format("burst/{}.png", i), picture);
  EXPECT_THAT(ok("redact strict.json burst --style fill -o out").err,
              HasSubstr("frames of a video"));
  EXPECT_EQ(black_pixels("out/4.png", {36, 36, 48, 48}), 48 * 48);
}

TEST(Redactor, HidesWhatOnlyASecondOpinionFindsAndNothingTwice) {
  GrayImage picture({120, 120}, 128);
  draw_sign(picture, 60, 60, 48);
  const Detector signs(sign_model());
  const Detector blind(Cascade(*sign_model().integral(), {.min_score = 1e9F}));
  EXPECT_THAT(Redactor(blind).regions_in(picture), testing::IsEmpty());
  const PictureRegions found = Redactor(blind, {.second_opinion = signs}).examine(picture);
  EXPECT_EQ(found.regions.size(), 1U);
  EXPECT_FALSE(found.has_sure);
  EXPECT_EQ(Redactor(signs, {.second_opinion = signs}).regions_in(picture),
            Redactor(signs).regions_in(picture));
}

TEST(Redactor, CoversAnObjectThatTurnsAwayUntilItShowsAgain) {
  const Rect head{78, 38, 44, 44};
  const GrayImage back = synthetic::clutter({600, 44}, 2);
  Redactor redactor{Detector(sign_model())};
  for (int frame = 0; frame < 130; ++frame) {
    GrayImage picture({200, 120}, 128);
    if (frame < 15 || frame >= 115) {
      draw_sign(picture, 100, 60, 44);
    } else {
      paste(back.view().crop({4 * frame, 0, 44, 44}), head.x, head.y, picture);
    }
    redactor.add_frame(picture);
  }
  for (const std::vector<Rect>& regions : redactor.regions_by_frame()) {
    EXPECT_TRUE(std::ranges::any_of(
        regions, [&](const Rect& region) { return intersect(region, head) == head; }));
  }
}

TEST(Redactor, HidesAFaceAnyWayUpInPicturesAndVideos) {
  const fs::path file = data_folder() / "mit-cmu-test/newtest/gigi.png";
  SKIP_WITHOUT(file);
  GrayImage picture = read_picture(file);
  Rect face{93, 68, 118, 118};
  const auto is_hidden = [&](const std::vector<Rect>& regions) {
    return std::ranges::any_of(regions, [&](const Rect& region) {
      return intersect(region, face).area() > face.area() * 9 / 10;
    });
  };
  const Detector faces(load_cascade("face-any-pose"));
  for (int quarter = 1; quarter < 4; ++quarter) {
    GrayImage turned({picture.height(), picture.width()});
    for (int y = 0; y < turned.height(); ++y) {
      for (int x = 0; x < turned.width(); ++x)
        turned.row(y)[x] = picture.row(turned.width() - 1 - x)[y];
    }
    face = {turned.width() - face.y - face.height, face.x, face.height, face.width};
    picture = turned;
    Redactor redactor(faces);
    EXPECT_TRUE(is_hidden(redactor.regions_in(picture))) << quarter;
    GrayImage group({3 * 440, 440}, 128);
    for (const int x : {440, 880}) paste(read_picture(file), x, 0, group);
    paste(picture, 0, 0, group);
    EXPECT_TRUE(is_hidden(redactor.regions_in(group))) << quarter << " beside upright faces";
    // It comes into view between two looks at the other turns.
    constexpr int kEmpty = 5;
    for (int frame = 0; frame < 40; ++frame)
      redactor.add_frame(frame < kEmpty ? GrayImage(picture.size(), 128) : picture);
    const std::vector<std::vector<Rect>> regions = redactor.regions_by_frame();
    EXPECT_TRUE(std::all_of(regions.begin() + kEmpty, regions.end(), is_hidden)) << quarter;
  }
}

TEST_F(RedactRegions, AFaceIsHiddenAtAnyEdgeAndSize) {
  const fs::path file = data_folder() / "mit-cmu-test/newtest/gigi.png";
  SKIP_WITHOUT(file);
  const GrayImage whole = read_picture(file);
  const Rect face{93, 68, 118, 118};
  const auto check = [&](const Rect& part, double scale, const std::string& options = "") {
    const auto scaled = [&](int length) { return static_cast<int>(length * scale); };
    put_picture("a.png",
                resize_smooth(whole.view().crop(part), {scaled(part.width), scaled(part.height)}));
    ok("redact face a.png --style fill -o b.png " + options);
    const Rect seen = intersect(face, part);
    const Rect wanted{scaled(seen.x - part.x), scaled(seen.y - part.y), scaled(seen.width),
                      scaled(seen.height)};
    EXPECT_GE(black_pixels("b.png", wanted), wanted.area() * 95 / 100) << part << " by " << scale;
  };
  const auto [width, height] = whole.size();
  for (const Rect& part : {Rect{0, 98, width, height - 98}, Rect{0, 0, width, 150},
                           Rect{135, 0, width - 135, height}, Rect{0, 0, 170, height}, face})
    check(part, 1);
  check(whole.view().bounds(), 16.5 / face.width);
  check(whole.view().bounds(), 16.5 / face.width, "--model eye");
  check(face, 12);
}

}  // namespace
}  // namespace haarvest
