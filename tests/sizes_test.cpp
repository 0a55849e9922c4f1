// Colour models on pictures and objects of other sizes than they were trained on.

#include "base/json.h"
#include "haarvest/media.h"
#include "haarvest/track.h"
#include "image/resize.h"
#include "support/channels.h"
#include "support/program.h"
#include "synthetic/synthetic.h"

namespace haarvest {
namespace {

std::vector<Scene> zoomed(std::vector<Scene> scenes, double zoom) {
  for (Scene& scene : scenes) {
    const Picture& old = *scene.pixels;
    const Size size{static_cast<int>(old.width() * zoom), static_cast<int>(old.height() * zoom)};
    Picture picture = resize_smooth(old, size);
    picture.cb = resize_smooth(old.cb, size);
    picture.cr = resize_smooth(old.cr, size);
    scene.pixels = std::make_shared<const Picture>(std::move(picture));
    for (Annotation& box : scene.annotations) {
      for (double* number : {&box.x, &box.y, &box.width, &box.height}) *number *= zoom;
    }
  }
  return scenes;
}

double map50_of(const Cascade& model, const std::vector<Scene>& scenes) {
  return evaluate(Detector(model), scenes, {}).map50();
}

Cascade stored_model() {
  return load_cascade(fs::path(HAARVEST_SOURCE_DIR) / "tests/data/v2-channels.json");
}

TEST(Sizes, AModelFindsItsObjectsInLargerAndSmallerCopiesAndNearer) {
  const Cascade model =
      train({.positives = zoomed(street_scenes(60, 100), 3)}, quick_channel_options())
          .cascade.value();
  const Cascade unknowing = with_info(model, [](ModelInfo& info) { info.picture_size = 0; });
  const std::vector<Scene> scenes = street_scenes(12, 900);
  for (const double zoom : {1.0, 1.5, 3.0, 12.0}) {
    EXPECT_GT(map50_of(model, zoomed(scenes, zoom)), 0.93) << zoom;
    EXPECT_GT(map50_of(unknowing, zoomed(scenes, zoom)), 0.85) << zoom;
  }
  EXPECT_GT(map50_of(model, {synthetic::street({900, 700}, 250, 1),
                             synthetic::street({900, 700}, 250, 2)}),
            0.9);
}

TEST(Sizes, LimitsOnlyFilterAndTheTrackerFindsWhatDetectDoes) {
  const Detector detector(stored_model());
  const Scene scene = zoomed({synthetic::street({240, 180}, 32, 3)}, 5).front();
  const std::vector<Detection> all = detector.detect(*scene.pixels);
  ASSERT_EQ(all.size(), scene.annotations.size());
  const DetectOptions limits{.min_size = {30, 30}, .max_size = {700, 700}};
  const std::vector<Detection> limited = detector.detect(*scene.pixels, limits);
  ASSERT_EQ(limited.size(), all.size());
  for (std::size_t i = 0; i < all.size(); ++i) EXPECT_GT(overlap(limited[i].box, all[i].box), 0.95);

  // They come into sight after the first frame, so searches round each must confirm them.
  Tracker tracker(detector, {.detect = limits, .interval = 5});
  Picture empty = GrayImage(scene.pixels->size(), 128);
  empty.cb = empty.cr = GrayImage(empty.size(), 128);
  tracker.update(empty);
  for (int frame = 0; frame < 7; ++frame) tracker.update(*scene.pixels);
  EXPECT_EQ(tracker.update(*scene.pixels).size(), all.size());
}

TEST(Sizes, NoBoxIsUnderTheLeastSize) {
  const Evaluation figures =
      evaluate(Detector(stored_model()), street_scenes(10, 900), {}, {{.min_size = {40, 40}}});
  ASSERT_FALSE(figures.candidates.empty());
  for (const Candidate& found : figures.candidates) EXPECT_GE(found.detection.box.width, 40);
}

using SizesInFiles = WithProgram;

TEST_F(SizesInFiles, ALargePictureIsShrunkAsItIsReadWithTheSameBoxes) {
  const Detector detector(stored_model());
  const Scene scene = zoomed({synthetic::street({240, 180}, 32, 3)}, 12).front();
  const DetectOptions options{.min_size = {130, 130}};
  const int shrink = detector.harmless_shrink(scene.pixels->size(), options);
  EXPECT_GE(shrink, 2);
  EXPECT_EQ(detector.harmless_shrink({640, 480}, options), 1);
  for (const char* name : {"large.jpg", "large.png"}) {
    write_picture(*scene.pixels, folder_ / name);
    for (const double angle : {0.0, 5.0}) {
      const DetectOptions turned{.min_size = options.min_size, .angles = {angle}};
      const auto whole = detector.detect(read_picture(folder_ / name), turned);
      const auto shrunk = detector.detect(read_picture(folder_ / name, shrink), turned);
      ASSERT_EQ(shrunk.size(), whole.size());
      ASSERT_FALSE(whole.empty());
      for (const Detection& one : whole) {
        EXPECT_TRUE(std::ranges::any_of(
            shrunk, [&](const Detection& other) { return overlap(one.box, other.box) > 0.85; }));
      }
    }
  }
}

TEST_F(SizesInFiles, EvalNamesTheObjectsThatWereNotSearchedFor) {
  save_cascade(stored_model(), folder_ / "m.json");
  put_picture("a.png", GrayImage({640, 480}, 128));
  put("set.txt", "a.png 2 10 10 6 6 100 100 50 50\n");
  EXPECT_THAT(ok("eval m.json set.txt").out,
              HasSubstr("1 of the missed objects lies outside the sizes"));
  const ProgramRun limited =
      ok("eval m.json set.txt --max-size 40x40 --format json --report r.html");
  EXPECT_EQ(JsonValue::parse(limited.out)["unsearched_objects"].integer(), 2);
  EXPECT_THAT(get("r.html"), HasSubstr("from 6x6 to 50x50"));
}

}  // namespace
}  // namespace haarvest
