// Lines and zones, with objects whose paths are given, and through the command line.

#include "base/errors.h"
#include "base/json.h"
#include "base/text.h"
#include "haarvest/count.h"
#include "support/clips.h"

namespace haarvest {
namespace {

using testing::ElementsAre;
using testing::StartsWith;

Legend legend_of(std::vector<std::string> classes) {
  std::vector<Cascade> models;
  for (std::string& name : classes)
    models.emplace_back(*load_cascade("face").integral(), ModelInfo{{std::move(name)}});
  return Legend(Detector::of(std::move(models)));
}

/// An object of 40 pixels that takes a second, or ten frames, from each point to the next.
std::vector<Waypoint> path_of(int id, std::initializer_list<Vertex> points, double start = 0,
                              PathEnd end = PathEnd::kLost) {
  std::vector<Waypoint> path;
  for (const Vertex& point : points) {
    const double seconds = start + static_cast<double>(path.size());
    path.push_back({id, {{0, 0, 40, 40}}, point.x, point.y, 10 * seconds, seconds});
  }
  path.back().end = end;
  return path;
}

std::vector<std::string> texts_of(const std::vector<ZoneEvent>& events) {
  std::vector<std::string> texts(events.size());
  std::ranges::transform(events, texts.begin(), [](const ZoneEvent& event) {
    return fmt::format("{} {} at {:.1f} for {:.1f}", event.id, "><+-"[static_cast<int>(event.kind)],
                       event.seconds, event.seconds_inside);
  });
  return texts;
}

TEST(TrackCounter, CountsCrossingsBetweenTheLinesEndsOnceAndByDirection) {
  for (const bool level : {false, true}) {
    for (const double start : {0, 100}) {
      const auto at = [&](double across, double along) {
        return level ? Vertex{along, across} : Vertex{across, along};
      };
      TrackCounter counter(legend_of({"car"}), {{"gate", {at(50, start), at(50, 100 - start)}}});
      // It lingers on the line.
      counter.add(path_of(1, {at(20, 9), at(49, 9), at(51, 9), at(48, 9), at(52, 9), at(70, 9)}));
      counter.add(path_of(2, {at(20, 30), at(90, 30), at(10, 30), at(80, 30)}));
      counter.add(path_of(3, {at(20, 200), at(90, 200)}));            // Past the end.
      counter.add(path_of(4, {at(49, 60), at(52, 60), at(51, 60)}));  // It stands on the line.
      counter.add(path_of(5, {at(90, 60), at(49, 60)}));              // It ends just over it.
      const ZoneCount count = counter.counts(0).at(0);
      EXPECT_EQ(std::tuple(count.objects, count.forward, count.backward), std::tuple(3, 3, 2));
      EXPECT_THAT(counter.objects(), ElementsAre(5));
    }
  }
}

TEST(TrackCounter, GivesEntriesExitsOccupancyAndTimeInside) {
  // An L, closed by its first corner again.
  const Zone zone{"hall", {{0, 0}, {200, 0}, {200, 100}, {100, 100}, {100, 200}, {0, 200}, {0, 0}}};
  TrackCounter counter(legend_of({"person"}), {zone});
  counter.add(path_of(1, {{300, 50}, {100, 50}, {50, 50}, {50, 150}, {150, 150}}));
  counter.add(path_of(2, {{50, 50}, {60, 50}}, 1));   // Found inside, and lost there.
  counter.add(path_of(3, {{150, 150}, {250, 150}}));  // In the L's notch.
  counter.add(path_of(4, {{50, 300}, {50, 100}, {50, 90}}, 5, PathEnd::kVideoEnds));
  EXPECT_THAT(texts_of(counter.events()),
              ElementsAre("1 + at 0.5 for 0.0", "2 + at 1.0 for 0.0", "2 - at 2.0 for 1.0",
                          "1 - at 3.5 for 3.0", "4 + at 5.5 for 0.0"));
  const ZoneCount count = counter.counts(0).at(0);
  EXPECT_EQ(
      std::tuple(count.objects, count.entries, count.exits, count.inside(), count.most_inside),
      std::tuple(3, 3, 2, 1, 2));
  EXPECT_NEAR(count.seconds_inside, 5.5, 1e-6);
}

TEST(TrackCounter, SeesAZoneThatIsNarrowerThanOneStep) {
  TrackCounter counter(legend_of({"ball"}), {{"slot", {{98, 0}, {102, 0}, {102, 99}, {98, 99}}}});
  const std::vector<ZoneEvent> events = counter.add(path_of(1, {{80, 50}, {120, 50}}));
  EXPECT_THAT(texts_of(events), ElementsAre(StartsWith("1 + at 0."), StartsWith("1 - at 0.")));
  EXPECT_NEAR(events.back().seconds_inside, 0.1, 1e-6);
  EXPECT_EQ(events.back().frame, 6U);
}

TEST(TrackCounter, CountsAnObjectUnderItsLastClassAndNotesThoseLostBesideALine) {
  TrackCounter counter(legend_of({"car", "van"}), {{"gate", {{200, 0}, {200, 100}}}});
  std::vector<Waypoint> path = path_of(1, {{100, 50}, {250, 50}, {300, 50}});
  path.back().detection.model = 1;
  EXPECT_EQ(counter.add(path).at(0).class_index, 0);
  EXPECT_EQ(counter.events().at(0).class_index, 1);
  EXPECT_EQ(counter.counts(0).at(1).forward, 1);
  counter.add(path_of(2, {{0, 50}, {170, 50}}, 1));
  counter.add(path_of(3, {{230, 50}, {400, 50}}, 1));
  counter.add(path_of(4, {{230, 50}, {400, 50}}));  // The video began with it.
  counter.add(path_of(5, {{170, 50}, {172, 50}}, 1));
  EXPECT_THAT(counter.near_misses(0), ElementsAre(2, 0));
}

TEST(Zone, GivesEachCentreToOneOfTwoNeighbours) {
  const Zone left{"a", {{0, 0}, {50, 0}, {50, 50}, {0, 50}}};
  const Zone right{"b", {{50, 0}, {50, 50}, {100, 50}, {100, 0}}};
  for (int x = 0; x < 90; ++x) EXPECT_NE(left.holds({x, 9, 10, 10}), right.holds({x, 9, 10, 10}));
}

class Counting : public WithClips {
 protected:
  void SetUp() override {
    WithClips::SetUp();
    put_model();
    put_clip("clip.mp4", {{{{60, 50}, {4, 0}}, {{260, 150}, {-4, 0}}}, 45});
  }
};

TEST_F(Counting, OneLineHasARowForEachClass) {
  EXPECT_EQ(ok("track sign.json clip.mp4 --count --line 160,0,160,200 --draw out.mp4").out,
            "class,objects,crossings,forward,backward\nall,2,2,1,1\n");
  EXPECT_EQ(ok("track sign.json clip.mp4 --count --format jsonl").out,
            "{\"class\": \"all\", \"objects\": 2}\n");
}

TEST_F(Counting, SeveralPlacesHaveRowsOfTheirOwnAndEventsGoBesideTheBoxes) {
  const std::string words =
      "track sign.json clip.mp4 --line '=top=100,0,100,100' --zone "
      "'[[140,0],[300,0],[300,99],[140,99]]'";
  EXPECT_THAT(split(ok(words + " --count").out, "\n"),
              ElementsAre("place,class,objects,crossings,forward,backward,entries,exits,inside,"
                          "most_inside,seconds_inside,mean_seconds",
                          "'=top,all,1,1,1,0,,,,,,", StartsWith("zone1,all,1,,,,1,0,1,1,0.9")));
  for (int again = 0; again < 2; ++again)
    EXPECT_THAT(ok(words + " --events events.csv").out, StartsWith("frame,id,x,y,"));
  EXPECT_THAT(get("events.csv"),
              testing::MatchesRegex("frame,seconds,event,place,id,class,x,y,seconds_inside\n"
                                    "1[01],0.[34]..,forward,'=top,[12],all,100,(49|50|51),\n"
                                    "2[01],0.[78]..,entry,zone1,[12],all,140,(49|50|51),\n"));
  EXPECT_EQ(ok(words + " --events -").out, get("events.csv"));
  const std::string json = ok(words + " --events - --format jsonl").out;
  EXPECT_EQ(JsonValue::parse(split(json, "\n").at(0))["place"].text(), "=top");
  put("notes.csv", "mine");
  EXPECT_THAT(refused(words + " --events notes.csv", 2), HasSubstr("did not write"));
}

TEST_F(Counting, AGivenRateReplacesTheVideosTimes) {
  EXPECT_THAT(ok("track sign.json clip.mp4 --line 102,0,102,100 --events - --fps 5").out,
              testing::ContainsRegex("\n11,2\\.[01]..,forward"));
}

TEST_F(Counting, APlaceThatCouldCountNothingIsRefused) {
  for (const auto& [words, cause] : std::vector<std::pair<std::string, std::string>>{
           {"--line 1,2,3", "X1,Y1,X2,Y2"},
           {"--line 5,5,5,5", "must differ"},
           {"--line 0.5,0,0.5,1", "not shares"},
           {"--line a=9,0,9,50 --line a=7,0,7,50", "its own name"},
           {"--zone 0,0,100,100", "three or more"},
           {"--zone 0,0,50,50,100,100", "no area"},
           {"--zone 0,0,100,0,0,90,100,100", "in order"},
           {"--class car", "names no classes"},
           {"--events e.csv", "needs a --line"}})
    EXPECT_THAT(refused("track sign.json clip.mp4 --count " + words, 2), HasSubstr(cause));
  for (const char* words : {"--line 960,0,960,1080", "--zone 320,0,400,0,400,200,320,200"}) {
    EXPECT_THAT(refused(fmt::format("track sign.json clip.mp4 --count --events e.csv {}", words)),
                HasSubstr("outside the frame, which is 320x200"));
  }
  EXPECT_THAT(refused("track sign.json clip.mp4 --count --line 200,0,200,99 --region 0,0,150,200"),
              HasSubstr("outside --region"));
  EXPECT_FALSE(fs::exists(folder_ / "e.csv"));
  ok("track sign.json clip.mp4 --count --line 160,-99,160,999 --zone -9,-9,999,-9,999,999,-9,999");
}

TEST_F(Counting, DetectCountsInZonesAndBothCommandsChooseClasses) {
  const Cascade model = sign_model();
  save_cascade(Cascade(*model.integral(), {{"Stop"}, model->min_score}), folder_ / "stop.json");
  put_picture("a.png", Clip{{{{60, 50}}, {{160, 50}}, {{260, 150}}}}.frame(0));
  const std::string zones = " --zone top=0,0,320,0,320,100,0,100 --zone 200,0,320,200,200,200";
  const std::string words = "detect stop.json a.png --model face --count" + zones;
  EXPECT_EQ(ok(words + " --format csv --draw out").out,
            "image,zone,Stop,face\na.png,top,2,0\na.png,zone2,1,0\n");
  const JsonValue entry =
      JsonValue::parse(ok(words + " --class stop --format json").out).items()[0];
  EXPECT_EQ(entry["counts"]["Stop"].integer(), 3);
  EXPECT_EQ(entry["zones"]["top"]["Stop"].integer(), 2);
  EXPECT_EQ(
      split(ok("detect stop.json --class face a.png --model face --format csv").out, "\n").size(),
      1U);
  EXPECT_EQ(ok("track stop.json clip.mp4 --model face --class face --count").out,
            "class,objects\nface,0\n");
  EXPECT_THAT(refused("detect stop.json a.png --class go", 2), HasSubstr("it has Stop"));
  EXPECT_THAT(refused("detect stop.json a.png" + zones, 2), HasSubstr("needs --count"));
  EXPECT_THAT(refused("detect stop.json a.png --count --zone 400,0,500,0,500,90"),
              HasSubstr("a.png: the zone 'zone1' lies outside"));
}

}  // namespace
}  // namespace haarvest
