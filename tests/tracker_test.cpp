// Tracks and their counts, on belts of any speed and behind things that pass.

#include <set>

#include "haarvest/count.h"
#include "support/clips.h"
#include "track/assignment.h"
#include "track/change_watch.h"
#include "track/track.h"

namespace haarvest {
namespace {

constexpr int kSignSide = 40;

struct Counted {
  int objects = 0;
  std::vector<int> forward;  ///< By line.
  int backward = 0;
  ZoneCount in_middle;
  std::string doubt;
};

/// Over upright lines, and in a zone round the middle.
Counted count_in(int frames, double rate, const std::function<GrayImage(int)>& frame_at,
                 const std::vector<double>& lines, const TrackOptions& options = {}) {
  const Detector detector(sign_model());
  std::vector<Zone> zones;
  for (const double x : lines) zones.push_back({std::to_string(x), {{x, 0}, {x, 200}}});
  zones.push_back({"middle", {{120, 60}, {200, 60}, {200, 140}, {120, 140}}});
  Tracker tracker(detector, options);
  TrackCounter counter(Legend(detector), zones);
  for (int frame = 0; frame < frames; ++frame) {
    tracker.update(frame_at(frame), {.seconds = frame / rate});
    counter.add(tracker.waypoints());
  }
  tracker.finish();
  counter.add(tracker.waypoints());
  Counted counted{.objects = counter.objects()[0],
                  .in_middle = counter.counts(lines.size())[0],
                  .doubt = tracker.doubt()};
  for (std::size_t line = 0; line < lines.size(); ++line) {
    counted.forward.push_back(counter.counts(line)[0].forward);
    counted.backward += counter.counts(line)[0].backward;
  }
  return counted;
}

const Clip kParked{{{{160, 100}, {0, 0}, kSignSide}}};

/// It is 240 pixels long, and its front is at `front`.
GrayImage with_lorry(GrayImage picture, int front, int height = 90) {
  const GrayImage lorry = synthetic::clutter({240, height}, 77);
  const Rect place{front - 240, 100 - height / 2, 240, height};
  const Rect part = intersect(place, picture.view().bounds());
  if (!part.empty())
    paste(lorry.view().crop({part.x - place.x, 0, part.width, height}), part.x, part.y, picture);
  return picture;
}

/// Six signs ride in from the left, and all the way out. Lengths are in widths of a sign.
Clip belt_of(double speed, double least_gap, double most_gap, Random& random) {
  Clip clip{.seed = random.next()};
  double x = -kSignSide * random.between(1, 2);
  for (int i = 0; i < 6; ++i, x -= kSignSide * random.between(least_gap, most_gap))
    clip.movers.push_back({{x, 100}, {speed * kSignSide, 0}, kSignSide});
  clip.frames = static_cast<int>((360 - clip.movers.back().start.x) / (speed * kSignSide)) + 1;
  return clip;
}

TEST(Tracker, CountsABeltAtAnySpeedAndRateBehindAPillarAndAtTheEdges) {
  for_all_seeds(16, [](Random& random) {
    const double speed = random.between(0.1, 1);
    const double rate = random.between(5, 60);
    Clip clip = belt_of(speed, 1.3, 3, random);
    if (random.below(2) == 0) clip.pillar = {170, 0, 30, 200};
    const Counted counted =
        count_in(clip.frames, rate, [&](int i) { return clip.frame(i); }, {4, 185, 316});
    EXPECT_THAT(counted.forward, testing::Each(6)) << speed << " widths, at " << rate;
    EXPECT_EQ(std::tuple(counted.objects, counted.backward), std::tuple(6, 0));
  });
}

TEST(Tracker, CountsABeltThatHaltsAndAVideoThatRepeatsItsFrames) {
  for (const auto& [moving, period] : {std::pair{1, 3}, {5, 6}, {4, 20}}) {
    Random random(period);
    const Clip clip = belt_of(0.6, 1.5, 2, random);
    const auto frame_at = [&, moving = moving, period = period](int i) {
      return clip.frame(i / period * moving + std::min(i % period, moving));
    };
    const Counted counted = count_in(clip.frames * period / moving, 30, frame_at, {160});
    EXPECT_EQ(std::tuple(counted.objects, counted.forward[0], counted.backward),
              std::tuple(6, 6, 0))
        << moving << " of " << period;
  }
}

TEST(Tracker, CountsLoneSmallObjectsThatDashThroughPartOfAWideView) {
  const GrayImage ground = synthetic::clutter({1920, 200}, 5);
  const auto frame_at = [&](int i) {
    GrayImage picture = ground;
    const int step = i % 150 - 5;  // Each passes between two searches of a resting view.
    if (step >= 0 && step < 12) draw_sign(picture, 700 + 28 * step, 100, 30);
    return picture;
  };
  EXPECT_THAT(count_in(320, 60, frame_at, {850}).forward, testing::ElementsAre(3));
}

TEST(Tracker, CountsACrossingThatCameBeforeTheConfirmation) {
  const Clip clip{{{{-20, 100}, {6, 0}, kSignSide}}, 40};
  const auto frame_at = [&](int i) { return clip.frame(i < 15 ? -9 : i); };  // It appears at 70.
  EXPECT_THAT(count_in(40, 25, frame_at, {80}, {.confirmations = 10}).forward,
              testing::ElementsAre(1));
}

TEST(Tracker, SaysWhenObjectsMoveTooFarToBeToldApart) {
  Random random(1);
  const auto doubt_of = [](const Clip& clip, const TrackOptions& options = {}) {
    return count_in(clip.frames, 25, [&](int i) { return clip.frame(i); }, {}, options).doubt;
  };
  EXPECT_THAT(doubt_of(belt_of(3, 6, 8, random)), HasSubstr("too far between frames"));
  EXPECT_EQ(doubt_of(belt_of(0.9, 2, 3, random)), "");
  EXPECT_THAT(doubt_of(belt_of(0.9, 6, 8, random), {.interval = 5}), HasSubstr("`interval`"));
  // In an even row that fills the view, each may as well have gone back a little.
  Clip row{.frames = 20};
  for (int i = 0; i < 20; ++i) row.movers.push_back({{300.0 - 60 * i, 100}, {36, 0}, kSignSide});
  EXPECT_THAT(doubt_of(row), HasSubstr("told from their neighbours"));
}

TEST(Tracker, AParkedObjectKeepsItsIdentityBehindALorryAndCrossesNoLine) {
  for (const int height : {90, 200}) {  // One that fills the view looks like a cut.
    for (const auto& [speed, rate] : {std::pair{2, 25}, {2, 5}, {9, 25}, {40, 10}}) {
      const auto frame_at = [&, speed = speed](int i) {
        return with_lorry(kParked.frame(0), (i - 30) * speed, height);
      };
      const Counted counted = count_in(50 + 560 / speed, rate, frame_at, {185});
      EXPECT_EQ(std::tuple(counted.objects, counted.forward[0], counted.backward),
                std::tuple(1, 0, 0))
          << speed << " pixels, at " << rate << ", " << height << " high";
    }
  }
}

TEST(Tracker, APlaceIsTakenWhileItIsCoveredAndFreeOnceItLooksEmpty) {
  const GrayImage empty = Clip{}.frame(0);
  const auto in_bay = [](const std::function<GrayImage(int)>& frame_at) {
    const ZoneCount bay = count_in(160, 10, frame_at, {}).in_middle;
    return std::pair(bay.entries, bay.exits);
  };
  // A lorry halts in front for good, or the object leaves behind one that passes.
  EXPECT_EQ(
      in_bay([&](int i) { return with_lorry(kParked.frame(0), std::min(10 * i - 200, 280)); }),
      std::pair(1, 0));
  EXPECT_EQ(
      in_bay([&](int i) { return with_lorry(i < 48 ? kParked.frame(0) : empty, 10 * i - 200); }),
      std::pair(1, 1));
  // Another of its kind takes the place after a while.
  EXPECT_EQ(in_bay([&](int i) { return i < 30 || i > 120 ? kParked.frame(0) : empty; }),
            std::pair(2, 1));
}

TEST(Tracker, KeepsAnIdentityThroughASharpTurnAndInAShakingView) {
  const Clip straight{{{{-30, 100}, {10, 0}, kSignSide}}};
  const Counted turned =
      count_in(52, 10, [&](int i) { return straight.frame(26 - std::abs(i - 26)); }, {160});
  EXPECT_EQ(std::tuple(turned.objects, turned.forward[0], turned.backward), std::tuple(1, 1, 1));

  Random random(1);
  const GrayImage scene = kParked.frame(0);
  const auto shaken = [&](int /*frame*/) {
    const auto jolt = [&] { return static_cast<int>(random.below(21)); };
    return GrayImage(scene.view().crop({jolt(), jolt(), 300, 180}));
  };
  EXPECT_EQ(count_in(200, 25, shaken, {}).objects, 1);
}

TEST(Track, TakesTheClassThatItsScoresVoteFor) {
  const GrayImage picture = kParked.frame(0);
  FrameContext now{.frame = picture, .step = 0.04, .moved = 0.04};
  const auto seen_as = [&](int class_index, double rank) {
    const Detection found{.box = {140, 80, kSignSide, kSignSide}, .class_index = class_index};
    return Observation{found, Pose::of({found.box}), Appearance(picture, found.box),
                       {},    class_index,           rank};
  };
  Track track(seen_as(0, 1), now);
  std::string classes;
  for (const auto& [class_index, rank] : {std::pair{0, 1.0}, {1, 1.5}, {1, 1.5}, {0, 0.5}}) {
    now.seconds += now.step;
    track.follow(now, {});
    EXPECT_TRUE(track.cost_of_kind(seen_as(class_index, rank)).has_value());
    track.take(seen_as(class_index, rank), now, false);
    classes += std::to_string(track.detection().class_index);
  }
  EXPECT_EQ(classes, "0011");
}

TEST(Tracker, ItsPatienceIsInSecondsAtAnyRate) {
  // The sign is seen for two seconds, and then grows too faint for the model, but can be followed.
  IntegralCascade fussy = *sign_model().integral();
  fussy.min_deviation = 25;
  const Detector detector(Cascade(fussy, *sign_model()));
  for (const int rate : {10, 50}) {
    Tracker tracker(detector, {.patience_seconds = 1, .frames_per_second = 1.0 * rate});
    double last_detected = 0;
    double last_reported = 0;
    for (int frame = 0; frame < 5 * rate; ++frame) {
      GrayImage picture(Size{120, 100}, 128);
      draw_sign(picture, 60, 50, kSignSide);
      for (std::uint8_t& gray : std::span(picture.row(0), picture.size().area()))
        gray = static_cast<std::uint8_t>(gray * std::clamp(3 - 1.0 * frame / rate, 0.25, 1.0));
      for (const TrackedObject& object : tracker.update(picture))
        (object.detected ? last_detected : last_reported) = 1.0 * frame / rate;
    }
    EXPECT_NEAR(last_reported - last_detected, 1, 0.11) << rate;
  }
}

TEST(ChangeWatch, PassesOverASlowPanButNotOverAThingThatMoves) {
  const GrayImage wall = synthetic::clutter({700, 300}, 3);
  const auto frames_until_change = [&](int pan, int speed) {
    ChangeWatch watch;
    for (int frame = 0; frame < 50; ++frame) {
      GrayImage picture(wall.view().crop({pan * frame, 0, 400, 300}));
      draw_sign(picture, 200 + (speed - pan) * frame, 150, 30);
      watch.add(picture);
      EXPECT_EQ(watch.is_repeated(), frame > 0 && pan == 0 && speed == 0);
      if (frame == 0) watch.note_search();
      if (!watch.changed_parts().empty()) return frame;
    }
    return 50;
  };
  EXPECT_EQ(frames_until_change(0, 0), 50);
  EXPECT_GT(frames_until_change(3, 0), 10);
  EXPECT_EQ(frames_until_change(0, 12), 1);
  EXPECT_LT(frames_until_change(3, 3), 5);
}

TEST(ChangeWatch, NamesThePartsOfALargeFrameWhereSmallThingsHaveMoved) {
  const GrayImage wall = synthetic::clutter({1920, 1080}, 3);
  ChangeWatch watch;
  for (const int way : {0, 24}) {
    GrayImage picture = wall;
    for (const int x : {300, 1500}) draw_sign(picture, x + way, 500, 24);
    watch.add(picture);
    if (way == 0) watch.note_search();
  }
  const std::vector<Rect> parts = watch.changed_parts();
  ASSERT_EQ(parts.size(), 2U);
  for (const int x : {324, 1524}) {
    const Rect sign{x - 16, 484, 32, 32};
    EXPECT_THAT(parts, testing::Contains(testing::Truly([&](const Rect& part) {
                  return intersect(part, sign) == sign && part.area() < 200 * 200;
                })));
  }
}

TEST(Assignment, GainsAsMuchAsTheBestOfAllChoices) {
  for_all_seeds(300, [](Random& random) {
    std::vector<Pairing> possible;
    for (std::size_t cell = 0; cell < 30; ++cell) {
      if (random.below(2) == 0) possible.push_back({cell / 5, cell % 5, 1.0 + random.below(9)});
    }
    const std::function<double(std::size_t, unsigned)> best_from = [&](std::size_t row,
                                                                       unsigned taken) {
      double best = row < 6 ? best_from(row + 1, taken) : 0;
      for (const Pairing& pair : possible) {
        if (pair.row == row && (taken & 1U << pair.column) == 0)
          best = std::max(best, pair.gain + best_from(row + 1, taken | 1U << pair.column));
      }
      return best;
    };
    const std::vector<Pairing> chosen = best_assignment(possible);
    std::set<std::size_t> columns;
    double gain = 0;
    for (const Pairing& pair : chosen) {
      EXPECT_TRUE(columns.insert(pair.column).second);
      gain += pair.gain;
    }
    EXPECT_EQ(gain, best_from(0, 0));
  });
}

}  // namespace
}  // namespace haarvest
