#include <complex>
#include <set>

#include "base/errors.h"
#include "base/json.h"
#include "base/text.h"
#include "haarvest/track.h"
#include "image/resize.h"
#include "support/channels.h"
#include "support/clips.h"

namespace haarvest {
namespace {

struct Row {
  int frame;
  int id;
  Rect box;
};

std::vector<Row> rows_of(const std::string& csv) {
  std::vector<Row> rows;
  for (const std::string_view line : split(std::string_view(csv).substr(csv.find('\n')), "\n")) {
    const auto cells = split(line, ",");
    const auto at = [&](std::size_t i) { return static_cast<int>(*parse_number(cells[i])); };
    rows.push_back({at(0), at(1), {at(2), at(3), at(4), at(5)}});
  }
  return rows;
}

bool is_at(const Row& row, Point place) {
  return std::hypot(centre_of(row.box).x - place.x, centre_of(row.box).y - place.y) < 8;
}

class Video : public WithClips {
 protected:
  /// Each mover must have one id of its own, and be reported whenever it has been in clear sight
  /// for an interval and its confirmation.
  std::vector<Row> expect_identities(const Clip& clip) const {
    put_clip("clip.mp4", clip);
    const std::vector<Row> rows = rows_of(ok("track sign.json clip.mp4 --format csv").out);
    std::set<int> all_ids;
    for (std::size_t index = 0; index < clip.movers.size(); ++index) {
      std::set<int> ids;
      for (int frame = 0, clear_for = 0; frame < clip.frames; ++frame) {
        clear_for = clip.in_clear_sight(index, frame) ? clear_for + 1 : 0;
        const auto row = std::find_if(rows.begin(), rows.end(), [&](const Row& r) {
          return r.frame == frame && is_at(r, clip.movers[index].at(frame));
        });
        if (clear_for > 0 && row != rows.end()) ids.insert(row->id);
        EXPECT_TRUE(clear_for < 12 || row != rows.end())
            << "mover " << index << ", frame " << frame;
      }
      EXPECT_EQ(ids.size(), 1U) << "mover " << index;
      all_ids.insert(ids.begin(), ids.end());
    }
    EXPECT_EQ(all_ids.size(), clip.movers.size());
    return rows;
  }
};

TEST_F(Video, ObjectsKeepTheirIdentitiesAsTheyCross) {
  put_model();
  for_all_seeds(12, [&](Random& random) {
    // Both are at about (160, 100) in frame 35.
    Clip clip{.seed = random.next()};
    double direction = random.within(0.6);
    for (int i = 0; i < 2; ++i, direction += random.between(1.9, 4.4)) {
      const std::complex<double> velocity = std::polar(random.between(1.7, 3), direction);
      const Point v{velocity.real(), 0.6 * velocity.imag()};
      clip.movers.push_back(
          {{160 - 35 * v.x, 100 - 35 * v.y + random.within(8)}, v, 36 + random.below(14)});
    }
    expect_identities(clip);
  });
}

TEST_F(Video, AnObjectThatPassesBehindAPillarKeepsItsIdentity) {
  put_model();
  for_all_seeds(6, [&](Random& random) {
    expect_identities({{{{40, 90}, {random.between(3, 3.5), random.within(0.5)}}},
                       70,
                       {130, 0, 46, 200},
                       random.next()});
  });
}

TEST_F(Video, ObjectsThatEnterArePickedUpAndThoseThatLeaveOrVanishAreDropped) {
  put_model();
  const Clip clip{{{{200, 40}, {4, 0}}, {{-90, 100}, {4, 0}}, {{160, 165}, {-0.5, 0}, 44, 24}}};
  for (const Row& row : expect_identities(clip)) {
    EXPECT_TRUE(std::any_of(clip.movers.begin(), clip.movers.end(),
                            [&](const Mover& mover) {
                              return row.frame <= mover.last_frame + 1 &&
                                     is_at(row, mover.at(row.frame));
                            }))
        << "frame " << row.frame << ": " << row.box;
  }
}

TEST_F(Video, TheTrackerFollowsGrowthAndTurnsBetweenDetectionsOnAnyThreads) {
  const Detector detector(sign_model());
  Tracker tracker(detector, {.detect = {.angles = {0}}, .interval = 1000});
  Tracker alone(detector, {.detect = {.threads = 1, .angles = {0}}, .interval = 1000});
  std::vector<TrackedObject> objects;
  int first_width = 0;
  // A clean ring looks the same at every angle, so the scene gets a grain.
  GrayImage scene = synthetic::clutter({260, 200}, 5);
  draw_sign(scene, 70, 70, 60);
  Random random(1);
  const GrayImage grain = resize_smooth(noise({65, 50}, random), scene.size());
  for (std::int64_t i = 0; i < scene.size().area(); ++i)
    scene.row(0)[i] = (4 * scene.row(0)[i] + grain.row(0)[i]) / 5;
  for (int frame = 0; frame <= 20; ++frame) {
    const double zoom = 1 + frame / 60.0;
    const Homography to_frame = Homography::shift(-70, -70)
                                    .then(Homography::scale(zoom, zoom))
                                    .then(Homography::turn(radians(frame)))
                                    .then(Homography::shift(70 + 4 * frame, 70 + 2 * frame));
    const GrayImage picture = warp(scene, to_frame.inverse(), scene.size());
    if (frame == 1) first_width = objects.at(0).detection.box.width;
    objects = tracker.update(picture);
    EXPECT_EQ(alone.update(picture), objects);
  }
  ASSERT_FALSE(objects.empty());
  EXPECT_EQ(objects[0].id, 1);
  EXPECT_FALSE(objects[0].detected);
  EXPECT_TRUE(is_at({0, 0, objects[0].detection.box}, {150, 110}));
  EXPECT_NEAR(objects[0].detection.box.width, first_width * 4.0 / 3, 4);
  EXPECT_NEAR(objects[0].detection.angle, 20, 6);
  EXPECT_TRUE(tracker.update(GrayImage(Size{30, 30})).empty()) << "another size starts afresh";
}

TEST_F(Video, ANewObjectIsReportedOnlyOnceItIsConfirmed) {
  Tracker tracker(Detector(sign_model()), {.interval = 1, .confirmations = 3});
  std::string counts;
  for (const char shown : std::string("-S-SS-SSSS")) {
    GrayImage picture(Size{120, 100}, 128);
    if (shown == 'S') draw_sign(picture, 60, 50, 40);
    const std::vector<TrackedObject> objects = tracker.update(picture);
    counts += objects.empty() ? "-" : std::to_string(objects[0].id);
  }
  EXPECT_EQ(counts, "--------11");
}

TEST_F(Video, ACutGivesNewIdentitiesEvenInTheSamePlace) {
  Tracker tracker{Detector(sign_model())};
  std::string ids;
  for (int frame = 0; frame < 9; ++frame) {
    const int shot = frame / 3;
    GrayImage picture = synthetic::clutter({320, 200}, 1 + shot);
    draw_sign(picture, 150 + 14 * shot, 100, shot == 1 ? 60 : 40);
    ids += std::to_string(tracker.update(picture).at(0).id);
  }
  EXPECT_EQ(ids, "111222333");
}

TEST_F(Video, PixelsThatAreNotSquareAreStretched) {
  put_clip("clip.avi", {.frames = 2});
  // Each frame is a JPEG picture, whose header may give its pixels' shape.
  std::string bytes = get("clip.avi");
  const std::string header("\xFF\xE0\0\x10JFIF\0\1\2\0\0\3\0\2\0\0", 18);
  const std::size_t start = bytes.find("\xFF\xD8") + 2;
  const std::string picture =
      "\xFF\xD8" + header + bytes.substr(start, bytes.find("\xFF\xD9", start) + 2 - start);
  EXPECT_EQ(VideoReader(put("wide.mjpeg", picture + picture)).next()->gray.size(),
            (Size{480, 200}));
}

TEST_F(Video, AFolderIsReadInCountingOrderAndABadFrameIsNamed) {
  put_model();
  const Clip clip{{{{60, 100}, {5, 0}}}};
  for (int i = 0; i < 13; ++i) put_picture(fmt::format("frames/f{}.png", i), clip.frame(i));
  put("frames/f5.png", "damaged");
  put("frames/notes.txt", "no frame");
  const ProgramRun result = run("track sign.json frames --format jsonl --draw out/tracked.avi");
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("f5.png"));
  const std::vector<std::string_view> lines = split(result.out, "\n");
  ASSERT_EQ(lines.size(), 12U);
  for (const std::string_view line : lines) {
    const JsonValue object = JsonValue::parse(line);
    EXPECT_EQ(object["id"].integer(), 1);
    EXPECT_NEAR(object["x"].integer(), 38 + 5 * object["frame"].integer(), 5);
  }
  EXPECT_EQ(count_frames(folder_ / "out/tracked.avi"), 12U);
}

TEST_F(Video, DetectTakesVideosBesidePictures) {
  put_model();
  const Clip clip{{{{60, 100}, {5, 0}}}, 6};
  put_clip("Clip.MOV", clip);
  put_picture("still.png", clip.frame(0));
  const std::string csv = ok("detect sign.json still.png Clip.MOV --format csv --draw out").out;
  EXPECT_THAT(csv, AllOf(testing::StartsWith("image,x,y,width,height,score,frame\nstill.png,"),
                         HasSubstr(",\nClip.MOV,"), testing::EndsWith(",5\n")));
  EXPECT_EQ(count_frames(folder_ / "out/Clip.MOV"), 6U);
  const auto entries = JsonValue::parse(ok("detect sign.json Clip.MOV --format json").out).items(6);
  EXPECT_EQ(entries[4]["frame"].integer(), 4);
  EXPECT_NEAR(entries[4]["detections"].items()[0]["x"].integer(), 58, 5);
}

TEST_F(Video, ACutOffFileGivesTheFramesThatItHasAndSaysSo) {
  put_model();
  for (const std::string name : {"clip.avi", "clip.mkv"}) {
    put_clip(name, {{{{60, 100}, {2, 0}}}, 60});
    EXPECT_THAT(ok("track sign.json " + name).err, Not(HasSubstr("cut off")));
    fs::resize_file(folder_ / name, fs::file_size(folder_ / name) * 7 / 8);
    const ProgramRun result = run("track sign.json " + name);
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.err, AllOf(HasSubstr(name), HasSubstr("60 frames"), HasSubstr("cut off")));
    EXPECT_GT(rows_of(result.out).size(), 15U);
  }
}

TEST_F(Video, FramesAfterADamagedStretchAreStillRead) {
  put_clip("clip.mp4", {{{{60, 100}, {2, 0}}}, 60});
  std::string bytes = get("clip.mp4");
  std::fill_n(bytes.begin() + std::ssize(bytes) / 3, bytes.size() / 8, '\xFF');
  VideoReader reader(put("clip.mp4", bytes));
  std::size_t count = 0;
  while (reader.next() != nullptr) ++count;
  EXPECT_GT(count, 40U);
  EXPECT_THAT(reader.shortfall(), HasSubstr("damaged"));
}

TEST_F(Video, EachTurnAndMirroringIsShownAsAPlayerShowsIt) {
  VideoWriter writer(folder_ / "clip.mp4", 25);
  GrayImage stored(Size{64, 32});
  paste(GrayImage(Size{16, 16}, 255), 0, 0, stored);
  writer.write({.gray = stored}, {});
  writer.finish();
  // The track's matrix is in 16.16 fixed point, and takes (x, y) to (a x + c y, b x + d y).
  const auto fixed = [](int n) {
    return std::string{n < 0 ? '\xFF' : '\0', static_cast<char>(n), 0, 0};
  };
  for (const auto [a, b, c, d] : std::vector<std::array<int, 4>>{{1, 0, 0, 1},
                                                                 {-1, 0, 0, 1},
                                                                 {1, 0, 0, -1},
                                                                 {-1, 0, 0, -1},
                                                                 {0, 1, 1, 0},
                                                                 {0, 1, -1, 0},
                                                                 {0, -1, 1, 0},
                                                                 {0, -1, -1, 0}}) {
    std::string bytes = get("clip.mp4");
    bytes.replace(bytes.rfind("tkhd") + 44, 20,
                  fixed(a) + fixed(b) + fixed(0) + fixed(c) + fixed(d));
    VideoReader reader(put("turned.mp4", bytes));
    const GrayView shown = reader.next()->gray;
    ASSERT_EQ(shown.size(), a != 0 ? (Size{64, 32}) : (Size{32, 64}));
    EXPECT_GT(shown.row(shown.height / 2 - 24 * b - 8 * d)[shown.width / 2 - 24 * a - 8 * c], 200)
        << a << b << c << d;
  }
}

TEST_F(Video, FramesOfAnotherSizeAreFittedIntoTheFirst) {
  std::string joined;
  for (const Size size : {Size{128, 96}, Size{64, 48}, Size{48, 96}}) {
    GrayImage picture(size, 100);
    paste(GrayImage({size.width / 2, size.height / 2}, 240), 0, 0, picture);
    VideoWriter writer(folder_ / "part.ts", 25);
    for (int i = 0; i < 3; ++i) writer.write({.gray = picture}, {});
    writer.finish();
    joined += get("part.ts");
  }
  VideoReader reader(put("joined.ts", joined));
  for (int i = 0; i < 9; ++i) {
    const GrayView shown = reader.next()->gray;
    ASSERT_EQ(shown.size(), (Size{128, 96}));
    EXPECT_NEAR(shown.row(24)[52], 240, 6) << i;
    EXPECT_NEAR(shown.row(72)[76], 100, 6) << i;
    EXPECT_NEAR(shown.row(72)[120], i < 6 ? 100 : 0, 6) << i;
  }
}

TEST_F(Video, ColourGoesThroughTheWriterAndReachesTheDetector) {
  const Size size{35, 21};
  std::vector<std::uint8_t> bgr;
  for (std::int64_t i = 0; i < size.area(); ++i) bgr.insert(bgr.end(), {30, 90, 220});
  const Picture expected =
      to_picture(bgr.data(), size, std::ptrdiff_t{3} * size.width, ChannelOrder::kBgr);
  for (const char* name : {"red.mp4", "red.avi"}) {
    VideoWriter writer(folder_ / name, 25);
    writer.write({.gray = expected, .bgr = bgr.data()}, {});
    writer.finish();
    VideoReader reader(folder_ / name);
    const PictureView shown = reader.next()->picture;
    EXPECT_NEAR(shown.row(20)[34], expected.row(0)[0], 3) << name;
    EXPECT_NEAR(shown.cb.row(20)[34], expected.cb.row(0)[0], 3) << name;
    EXPECT_NEAR(shown.cr.row(20)[34], expected.cr.row(0)[0], 3) << name;
    EXPECT_FALSE(VideoReader(folder_ / name, {.colour = false}).next()->picture.has_colour());
  }
}

TEST_F(Video, AColourModelFindsAndFollowsItsClassesInColourFrames) {
  const Cascade model = train(street_data(), quick_channel_options()).cascade.value();
  save_cascade(model, folder_ / "street.json");
  const Scene scene = street_scenes(1, 900).front();
  for (int i = 0; i < 3; ++i) write_picture(*scene.pixels, folder_ / fmt::format("in/{}.png", i));
  const std::vector<Detection> found = Detector(model).detect(read_picture(folder_ / "in/0.png"));
  ASSERT_FALSE(found.empty());
  const auto [x, y, width, height] = found[0].box;
  const std::string best = fmt::format("{},{},{},{},{:.7g},{}", x, y, width, height, found[0].score,
                                       model->classes[found[0].class_index]);
  EXPECT_THAT(ok("detect street.json in --format csv").out, HasSubstr("\nin/2.png," + best + "\n"));
  EXPECT_THAT(ok("detect street.json in").out, HasSubstr("confidence"));
  EXPECT_THAT(refused("detect street.json in --whole-picture", 2), HasSubstr("classes apart"));
  EXPECT_THAT(ok("track street.json in").out, HasSubstr("\n2,1," + best + ",0\n"));
  EXPECT_THAT(marks_of(found, Legend(Detector(model)))[0].label,
              testing::MatchesRegex(model->classes[found[0].class_index] + " [0-9]+%"));
}

TEST_F(Video, ABoxDoesNotLingerAfterADissolve) {
  const Detector detector(sign_model());
  for_all_seeds(6, [&](Random& random) {
    GrayImage first = synthetic::clutter({320, 200}, random.next());
    draw_sign(first, 150, 100, 60);
    const GrayImage second = synthetic::clutter({320, 200}, random.next());
    const int length = 8 + random.below(30);
    Tracker tracker(detector);
    for (int frame = -50; frame <= length + 8; ++frame) {
      GrayImage picture = first;
      const double share = std::clamp(1.0 * frame / length, 0.0, 1.0);
      for (std::int64_t i = 0; i < picture.size().area(); ++i)
        picture.row(0)[i] =
            static_cast<std::uint8_t>(std::lerp(first.row(0)[i], second.row(0)[i], share));
      const auto count = std::ranges::count(tracker.update(picture), 1, &TrackedObject::id);
      if (frame <= 0 || frame == length + 8) {
        EXPECT_EQ(count, frame <= 0 ? 1 : 0) << frame;
      }
    }
  });
}

TEST_F(Video, ATrackKeepsItsClassAndTheModelThatIsSurestOfIt) {
  // The first model sees the sign only while it has contrast, and the second is never sure of it.
  const Cascade sign = sign_model();
  IntegralCascade sure = *sign.integral();
  IntegralCascade unsure = sure;
  sure.min_deviation = 25;
  unsure.min_deviation = 2;
  ModelInfo first = *sign;
  ModelInfo second{.min_score = 1.5F * sign->min_score};
  const auto seen = [&] {
    Tracker tracker(Detector::of({Cascade(sure, first), Cascade(unsure, second)}),
                    {.interval = 1, .confirmations = 1});
    std::set<std::pair<int, int>> ids_and_models;
    for (int frame = 0; frame < 8; ++frame) {
      GrayImage picture(Size{120, 100}, 128);
      draw_sign(picture, 60, 50, 40);
      for (std::uint8_t& gray : std::span(picture.row(0), picture.size().area()))
        gray /= frame < 4 ? 1 : 5;
      for (const TrackedObject& object : tracker.update(picture))
        ids_and_models.emplace(object.id, object.detection.model);
    }
    return ids_and_models;
  };
  EXPECT_THAT(seen(), testing::ElementsAre(std::pair(1, 0)));
  first.classes = {"stop"};
  second.classes = {"go"};
  EXPECT_THAT(seen(), testing::ElementsAre(std::pair(1, 0), std::pair(2, 1)));
}

TEST_F(Video, WhatCannotBeOpenedOrWrittenIsAClearErrorAndReplacesNothing) {
  put_clip("clip.avi", {.frames = 12});
  std::string foreign = get("clip.avi");
  for (std::size_t at = 0; (at = foreign.find("MJPG", at)) != std::string::npos;)
    foreign.replace(at, 4, "QQQQ");
  put("foreign.avi", foreign);
  put("text.mp4", "no video");
  for (const char* name : {"foreign.avi", "text.mp4"}) {
    const std::string message = refused(fmt::format("track face {}", name));
    EXPECT_THAT(message, AllOf(HasSubstr(name), HasSubstr("codec")));
    EXPECT_EQ(split(message, "\n").size(), 1U) << message;
  }
  EXPECT_THAT(refused("track face absent.mp4"), HasSubstr("absent.mp4: cannot open"));
  EXPECT_THAT(refused("track face 97"), HasSubstr("camera 97"));
  EXPECT_THAT(refused("track face clip.avi --draw clip.avi", 2), HasSubstr("would replace"));
  EXPECT_THAT(refused("track face clip.avi --draw out.gif", 2), HasSubstr(".mp4"));
  EXPECT_THAT(refused("track face clip.avi --interval 0", 2), HasSubstr("interval"));

  put_clip("out/old.avi", {.frames = 1});
  const std::string old = get("out/old.avi");
  const ProgramRun full = run("track face clip.avi --draw out/old.avi", "ulimit -f 40");
  EXPECT_EQ(full.status, 1);
  EXPECT_THAT(full.err, HasSubstr("old.avi: cannot write"));
  EXPECT_EQ(get("out/old.avi"), old);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder_ / "out"), {}), 1);
}

TEST_F(Video, ADrawingReplacesOnlyAnEarlierDrawing) {
  put_clip("clip.avi", {.frames = 2});
  for (const std::string name : {"a.mp4", "a.mov", "a.mkv", "a.ts", "a.avi"}) {
    put_clip(name, {.frames = 2});
    EXPECT_EQ(kind_of_video(folder_ / name), OutputKind::kDrawing) << name;
  }
  ok("track face clip.avi --draw a.mp4");
  shell("ffmpeg -v error -i clip.avi -map_metadata -1 holiday.avi");
  const std::string holiday = get("holiday.avi");
  put("out/clip.avi", holiday);
  for (const char* words :
       {"track face clip.avi --draw holiday.avi", "detect face clip.avi --draw out",
        "redact face clip.avi -o holiday.avi"}) {
    EXPECT_THAT(refused(words, 2), HasSubstr("a file that haarvest did not write"));
  }
  EXPECT_EQ(get("holiday.avi"), holiday);
}

TEST_F(Video, StillPicturesLoadNoVideoLibrary) {
  put_picture("a.png", synthetic::clutter({60, 60}, 1));
  EXPECT_THAT(run("detect face a.png", "export LD_DEBUG=files").err,
              AllOf(HasSubstr("libfmt"), Not(HasSubstr("libavformat"))));
}

TEST_F(Video, DetectLabelsAnglesAndModels) {
  put_model();
  GrayImage picture = synthetic::clutter({200, 130}, 7);
  draw_sign(picture, 150, 45, 44, 30);
  put_picture("a.png", picture);
  const std::string search =
      "detect sign.json --model face a.png --mirrored sign.json --angles -45:45:15 ";
  EXPECT_THAT(ok(search + "--format csv --draw out").out,
              AllOf(testing::StartsWith("image,x,y,width,height,score,angle,model\n"),
                    testing::ContainsRegex(",sign(-mirrored)?\n")));  // The sign is symmetric.
  const JsonValue best =
      JsonValue::parse(ok(search + "--format json --roi 90,0,110,100 --equalize").out)
          .items(1)[0]["detections"]
          .items()[0];
  EXPECT_NEAR(best["angle"].number(), 30, 8);
  EXPECT_NEAR(best["x"].integer(), 128, 5);
  EXPECT_THAT(refused("detect face a.png --angles 0:45", 2), HasSubstr("FROM:TO:STEP"));
  EXPECT_THAT(refused("detect face a.png --angles 30 --opencv", 2), HasSubstr("--opencv"));
  EXPECT_THAT(refused("detect face a.png --region 500,0,9,9"), HasSubstr("a.png: the region"));
}

}  // namespace
}  // namespace haarvest
