// Counting, cutting out, hiding and exporting.

#include "base/errors.h"
#include "base/json.h"
#include "base/text.h"
#include "support/clips.h"

namespace haarvest {
namespace {

using testing::ContainsRegex;

double mean_difference(GrayView a, GrayView b) {
  double sum = 0;
  for (int y = 0; y < a.height; ++y) {
    for (int x = 0; x < a.width; ++x) sum += std::abs(a.row(y)[x] - b.row(y)[x]);
  }
  return sum / static_cast<double>(a.size().area());
}

Cascade named(const Cascade& model, std::vector<std::string> classes) {
  return Cascade(*model.integral(), {std::move(classes), model->min_score});
}

class Jobs : public WithClips {
 protected:
  void put_signs(const std::string& name, int count, double degrees = 0) const {
    GrayImage picture({240, 120}, 128);
    for (int i = 0; i < count; ++i) draw_sign(picture, 60 + 110 * i, 60, 48, degrees);
    put_picture(name, picture);
  }
};

TEST_F(Jobs, CountsHaveARowForEveryPictureAndAColumnForEachClass) {
  const Cascade model = sign_model();
  save_cascade(model, folder_ / "sign.json");
  save_cascade(named(model, {"stop, now"}), folder_ / "named.json");
  for (int count = 0; count < 3; ++count) put_signs(fmt::format("in/{}.png", count), count);
  EXPECT_EQ(ok("detect sign.json in --count --format csv").out,
            "image,count\nin/0.png,0\nin/1.png,1\nin/2.png,2\n");
  EXPECT_EQ(ok("detect named.json in/2.png --model face --count --format csv").out,
            "image,\"stop, now\",face\nin/2.png,2,0\n");
  const std::string json = ok("detect named.json in --count --format json").out;
  EXPECT_EQ(JsonValue::parse(json).items(3)[1]["counts"]["stop, now"].integer(), 1);
  EXPECT_THAT(ok("detect named.json in/1.png").out, ContainsRegex("score +class\n.* stop, now\n"));
}

TEST_F(Jobs, ARejectedWholePictureIsNoDetection) {
  put_picture("flat.png", GrayImage({40, 40}, 128));
  const ProgramRun result = ok("detect face flat.png --crops");
  EXPECT_THAT(result.out, ContainsRegex("accepted\n.* no\n"));
  EXPECT_THAT(result.err, AllOf(HasSubstr("0 of 1 picture accepted"), HasSubstr("--save-crops")));
  EXPECT_EQ(ok("detect face flat.png --whole-picture --count --format csv").out,
            "image,count\nflat.png,0\n");
}

TEST_F(Jobs, CropsHaveAMarginAndLieInTheirClassesFolders) {
  save_cascade(named(sign_model(), {"../sign"}), folder_ / "named.json");
  put_signs("in/a.png", 2);
  put_signs("in/a.bmp", 1);
  const std::string json =
      ok("detect named.json in --save-crops in/cut --margin 0.25 --format json").out;
  const JsonValue found = JsonValue::parse(json).items(2)[1]["detections"].items(2)[1];
  const Rect box{found["x"].integer(), found["y"].integer(), found["width"].integer(),
                 found["height"].integer()};
  EXPECT_EQ(read_picture(folder_ / "in/cut/_.._sign/a-2_2.png").view().size(),
            with_margin(box, 0.25).size());
  EXPECT_EQ(mean_difference(read_picture(folder_ / "in/cut/_.._sign/a-2_2.png"),
                            read_picture(folder_ / "in/a.png").view().crop(with_margin(box, 0.25))),
            0);
  EXPECT_EQ(ok("detect named.json in --save-crops in/cut --format json").out, json);
  put_signs("in/cut/_.._sign/a_1.png", 1);
  EXPECT_THAT(refused("detect named.json in/a.png in/cut/_.._sign/a_1.png --save-crops in/cut"),
              HasSubstr("would replace an input"));
  put_clip("clip.mp4", {{{{60, 100}, {5, 0}}}, 3});
  ok("detect named.json clip.mp4 --save-crops frames");
  EXPECT_TRUE(fs::exists(folder_ / "frames/_.._sign/clip_frame000002_1.png"));
}

TEST_F(Jobs, ExportRefusesANameThatFitsNoFormat) {
  for (const char* name : {"x.js", "x", "x.xml.gz"}) {
    EXPECT_THAT(refused(fmt::format("export face -o {}", name), 2), HasSubstr("fits no format"));
    EXPECT_FALSE(fs::exists(folder_ / name));
  }
  ok("export face -o x.JSON");
  ok("export face --to json -o x.js");
  EXPECT_EQ(get("x.js"), get("x.JSON"));
}

TEST_F(Jobs, ATurnedCropIsUpright) {
  put_signs("upright.png", 1);
  put_signs("turned.png", 1, 40);
  const Rect box{30, 36, 60, 48};
  write_crops(folder_ / "turned.png", std::array{Crop{box, 40, folder_ / "crop.png"}});
  const Picture upright = read_picture(folder_ / "upright.png");
  const double as_it_was = mean_difference(read_picture(folder_ / "turned.png").view().crop(box),
                                           upright.view().crop(box));
  EXPECT_LT(mean_difference(read_picture(folder_ / "crop.png"), upright.view().crop(box)),
            as_it_was / 2);
}

TEST(Hiding, KeepsOnlyAFewMeansAndTouchesNothingElse) {
  for_all_seeds(6, [](Random& random) {
    for (const HidingStyle style : {HidingStyle::kBlur, HidingStyle::kBlocks, HidingStyle::kFill}) {
      const GrayImage original = noise({70, 60}, random);
      GrayImage picture = original;
      GrayImage shuffled = original;  // Within the first cell.
      std::reverse(shuffled.row(11) + 20, shuffled.row(11) + 30);
      const std::array regions{Rect{20, 10, 90, 40}};
      hide(picture.row(0), picture.size(), picture.width(), 1, regions, style);
      hide(shuffled.row(0), picture.size(), picture.width(), 1, regions, style);
      EXPECT_EQ(picture, shuffled);
      EXPECT_GT(mean_difference(picture.view().crop({20, 10, 50, 40}),
                                original.view().crop({20, 10, 50, 40})),
                20);
      paste(original.view().crop({20, 10, 50, 40}), 20, 10, picture);
      EXPECT_EQ(picture, original);
    }
  });
}

TEST_F(Jobs, RedactHidesAnObjectFromWhenItEntersAndWhileItIsPartlyCovered) {
  put_model();
  const Clip clip{{{{-20, 100}, {4, 0}}}, 70, {150, 0, 20, 200}};
  put_clip("clip.mp4", clip);
  ok("redact sign.json clip.mp4 --style fill -o hidden.mp4");
  VideoReader reader(folder_ / "hidden.mp4");
  for (int i = 0; i < clip.frames; ++i) {
    const GrayView frame = reader.next()->gray;
    const Rect part = intersect(box_round(clip.movers[0].at(i), {44, 44}), frame.bounds());
    if (part.width < 8) continue;
    EXPECT_LT(mean_difference(frame.crop(part), GrayImage(part.size())), 4) << "frame " << i;
    EXPECT_LT(mean_difference(frame, clip.frame(i)), 40) << "frame " << i;
  }
  EXPECT_EQ(reader.next(), nullptr);
}

TEST_F(Jobs, RedactFollowsNumberedFramesButNotUnrelatedPictures) {
  put_model();
  const Clip clip{{{{-10, 100}, {4, 0}}}};
  for (int i = 0; i < 14; ++i) {
    put_picture(fmt::format("in/frame{}.png", i), clip.frame(i));
    put_picture(fmt::format("in/photo{}.png", i), synthetic::clutter({160, 120}, i));
  }
  EXPECT_THAT(ok("redact sign.json in -o out --style fill").err,
              AllOf(HasSubstr("Taking in/frame0.png to in/frame13.png as"),
                    Not(HasSubstr("Taking in/photo"))));
  EXPECT_EQ(mean_difference(read_picture(folder_ / "out/frame0.png").view().crop({0, 80, 12, 40}),
                            GrayImage(Size{12, 40})),
            0);
  EXPECT_THAT(ok("redact sign.json in -o out --frames no").err,
              HasSubstr("frame0.png: nothing was found"));
}

TEST_F(Jobs, RedactKeepsSoundAndTimingAndDropsTagsAndThumbnails) {
  put_model();
  put_clip("silent.mp4", {{{{60, 100}, {4, 0}}}, 40});
  put_signs("cover.png", 1);
  // The frames' times are uneven, and begin after the sound does.
  shell(
      "ffmpeg -v error -i silent.mp4 -f lavfi -i sine=d=3 -i cover.png -map 0 -map 1 -map 2 "
      "-filter:v:0 'setpts=PTS+(0.4+0.6*gte(N\\,20))/TB' -vsync passthrough -c:v:0 libx264 -c:v:1 "
      "copy "
      "-disposition:v:1 attached_pic -metadata location=+48.8+002.3/ -metadata title=Secret "
      "clip.mp4");
  ok("redact sign.json clip.mp4 -o hidden.mp4");
  const auto listing = [&](const std::string& what, const std::string& file) {
    return shell(fmt::format("ffprobe -v error -of default=nw=1 {} {}", what, file));
  };
  for (const char* what :
       {"-select_streams v:0 -show_entries frame=pts_time:side_data=none",
        "-select_streams a -show_data_hash md5 -show_entries packet=pts_time,data_hash"}) {
    EXPECT_GE(split(listing(what, "clip.mp4"), "\n").size(), 40U);
    EXPECT_EQ(listing(what, "hidden.mp4"), listing(what, "clip.mp4"));
  }
  const std::string all = "-show_streams -show_format";
  EXPECT_THAT(listing(all, "clip.mp4"), AllOf(HasSubstr("48.8"), HasSubstr("attached_pic=1")));
  EXPECT_THAT(listing(all, "hidden.mp4"), Not(testing::AnyOf(HasSubstr("48.8"), HasSubstr("Secret"),
                                                             HasSubstr("attached_pic=1"))));
}

TEST_F(Jobs, RedactCopiesAFolderWithoutTagsAndNeverReplacesItsInput) {
  put_model();
  put_signs("in/sub/a.jpg", 2);
  const std::string tagged =
      get("in/sub/a.jpg").insert(2, std::string("\xFF\xFE\0\x0Bwhere: 48", 13));
  put("in/sub/a.jpg", tagged);
  put_signs("in/none.png", 0);
  put_clip("in/clip.avi", {{{{60, 100}, {4, 0}}}, 3});
  put("in/notes.txt", "names");
  EXPECT_THAT(ok("redact sign.json in -o out").err,
              AllOf(HasSubstr("none.png: nothing was found"), HasSubstr("Hid 2 regions"),
                    HasSubstr("notes.txt")));
  EXPECT_THAT(get("out/sub/a.jpg"), Not(HasSubstr("where")));
  EXPECT_FALSE(fs::exists(folder_ / "out/notes.txt"));
  EXPECT_EQ(ok("detect sign.json out out/clip.avi --format csv").out,
            "image,x,y,width,height,score,frame\n");
  ok("redact sign.json in -o out --style blocks");
  for (const char* words : {"in -o in/", "in/sub/a.jpg -o in/sub",
                            "in/sub/a.jpg -o in/sub/../sub/a.jpg", "in/clip.avi -o in/clip.avi"}) {
    EXPECT_THAT(refused(fmt::format("redact sign.json {}", words), 2), HasSubstr("would replace"))
        << words;
  }
  EXPECT_EQ(get("in/sub/a.jpg"), tagged);
}

}  // namespace
}  // namespace haarvest
