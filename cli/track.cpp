#include "haarvest/track.h"

#include <algorithm>
#include <map>

#include "base/errors.h"
#include "base/files.h"
#include "base/text.h"
#include "console.h"
#include "detection_output.h"
#include "media/marks.h"
#include "output.h"
#include "shared_options.h"
#include "subcommands.h"
#include "track/options.h"
#include "track/zones.h"
#include "track_output.h"

namespace haarvest::cli {
namespace {

class TrackAction final : public Action {
 public:
  void declare(Command& command) override {
    constexpr Names<bool, 3> kFormats{{{"csv", false}, {"jsonl", true}, {"json", true}}};
    models_.declare_first(command);
    command
        .option("video", playback_.source,
                "A video file, a folder of frames, a camera number, an address, or - for a pipe")
        .required();
    command.choice("--format", json_lines_, kFormats, "CSV, or JSON Lines [csv]");
    command.option("--draw", playback_.drawing,
                   "Write the video with its boxes: NAME.mp4, .mov, .mkv, .ts or .avi");
    classes_.declare(command);
    command.group("Counting");
    command.flag("--count", count_, "Give the counts of each class, in place of boxes");
    zones_.declare_lines(command);
    zones_.declare_polygons(command);
    command.option("--events", events_,
                   "A file for each crossing, entry and exit; - gives them in place of boxes");
    command.options(describe(options_));
    declare_streams(command, playback_.options);
    models_.declare_others(command);
    declare_search(command, options_.detect);
    declare_region(command, options_.detect);
  }

  Status run(const Command& command) override {
    const std::vector<Zone> zones = zones_.parse();
    check_outputs(zones);
    const Detector detector = models_.load();
    const DetectionFields fields{Legend(detector, models_.names()),
                                 !options_.detect.angles.empty()};
    classes_.resolve(fields.legend);
    const CountLayout layout{fields.legend, zones, classes_, json_lines_};
    Tracker tracker(detector, options_);
    TrackCounter counter(fields.legend, zones);
    EventLog log(events_, layout);
    tallies_.resize(zones.size());
    const bool is_endless = is_stream(playback_.source);
    const auto take_waypoints = [&] {
      const std::vector<ZoneEvent> events = counter.add(tracker.waypoints());
      if (events_ == "-" || (is_endless && !events_.empty())) log.add(events);
      for (const ZoneEvent& event : events) {
        if (classes_.has(event.class_index)) ++tallies_[event.zone][event.kind];
      }
    };

    playback_.options.colour = detector.uses_colour();
    playback_.options.threads = options_.detect.threads;
    playback_.folder_rate = options_.frames_per_second;
    const bool has_own_rate = command.given("--fps");
    Size size;
    const Played played = play(playback_, [&](const Frame& frame) {
      if (std::exchange(size, frame.gray.size()).empty())
        require_inside(zones, size, options_.detect.region);
      std::vector<TrackedObject> objects = tracker.update(
          frame.picture, {frame.number, has_own_rate ? std::nullopt : frame.seconds});
      std::erase_if(objects, [&](const TrackedObject& object) {
        return !classes_.has(fields.legend.class_of(object.detection));
      });
      take_waypoints();
      if (!count_ && events_ != "-") print(frame.number, objects, fields);
      if (is_endless) say_doubt(tracker);
      return playback_.drawing.empty() ? std::vector<Mark>() : marks_of(objects, layout, size);
    });
    tracker.finish();
    take_waypoints();
    if (!events_.empty()) log.finish(counter);
    if (count_) print_counts(counter, layout);
    say_summary(played, counter, zones);
    say_doubt(tracker);
    return played.failed ? kFailed : kDone;
  }

 private:
  void check_outputs(const std::vector<Zone>& zones) const {
    require_option(zones.empty() || count_ || !events_.empty() || !playback_.drawing.empty(),
                   "--line and --zone need --count, --events or --draw");
    require_option(events_.empty() || !zones.empty(), "--events needs a --line or a --zone");
    require_option(!count_ || events_ != "-",
                   "--count and --events - would both be printed; give --events a file");
    Outputs outputs(read_mark);
    outputs.protect(playback_.source);
    if (video_tools().can_write(playback_.drawing))
      outputs.add(playback_.drawing, OutputKind::kDrawing);
    if (events_.empty() || events_ == "-") return;
    outputs.add(events_, OutputKind::kEvents);
    require_writable(events_);
  }

  void say_doubt(const Tracker& tracker) {
    if (has_doubted_) return;
    const std::string doubt = tracker.doubt();
    has_doubted_ = !doubt.empty();
    if (has_doubted_) say(doubt);
  }

  int sum_of_chosen(const std::vector<int>& by_class) const {
    int sum = 0;
    for (const int index : classes_.indices()) sum += by_class[index];
    return sum;
  }

  void say_summary(const Played& played, const TrackCounter& counter,
                   const std::vector<Zone>& zones) {
    say(fmt::format(
        "{} in {}{}, at {:.0f} a second{}.", counted(sum_of_chosen(counter.objects()), "object"),
        counted(played.frames, "frame"),
        played.dropped == 0 ? "" : fmt::format(" ({} more were dropped)", played.dropped),
        static_cast<double>(played.frames) / std::max(played.seconds, 1e-9),
        playback_.drawing.empty() ? "" : ", drawn in " + playback_.drawing.string()));
    const std::string doubt = doubt_of_crossings(counter, zones, classes_.indices());
    if (!doubt.empty()) say(doubt);
  }

  void print(std::size_t frame, const std::vector<TrackedObject>& objects,
             const DetectionFields& fields) {
    make_way_for_results();
    if (!json_lines_ && !std::exchange(headed_, true)) {
      fmt::print("frame,id,{},detected\n", fields.csv_headings());
    }
    for (const auto& [id, detection, detected] : objects) {
      if (json_lines_) {
        fmt::print("{{\"frame\": {}, \"id\": {}, {}, \"detected\": {}}}\n", frame, id,
                   fields.json(detection), detected);
      } else {
        fmt::print("{},{},{},{:d}\n", frame, id, fields.csv(detection), detected);
      }
    }
  }

  std::vector<Mark> marks_of(const std::vector<TrackedObject>& objects, const CountLayout& layout,
                             Size frame) {
    std::vector<Mark> marks;
    for (std::size_t i = 0; i < layout.zones.size(); ++i) {
      const Zone& zone = layout.zones[i];
      EventCounts& tally = tallies_[i];
      const int inside = tally[EventKind::kEntry] - tally[EventKind::kExit];
      add_marks(zone,
                zone.is_line()
                    ? fmt::format("{}: {} forward, {} backward", zone.name,
                                  tally[EventKind::kForward], tally[EventKind::kBackward])
                    : fmt::format("{}: {} inside, {} entered", zone.name, inside,
                                  tally[EventKind::kEntry]),
                frame, marks);
    }
    for (const auto& [id, detection, detected] : objects) {
      const Legend& legend = layout.legend;
      marks.push_back(mark_of_track(
          detection, id, legend.name_of(detection),
          legend.names_classes() ? std::optional(legend.class_of(detection)) : std::nullopt));
    }
    return marks;
  }

  using EventCounts = std::map<EventKind, int>;

  ModelArguments models_;
  Playback playback_{.activity = "tracking"};
  TrackOptions options_;
  ClassChoice classes_;
  ZoneArguments zones_;
  std::filesystem::path events_;
  bool json_lines_ = false;
  bool count_ = false;

  std::vector<EventCounts> tallies_;  ///< The events so far, by zone.
  bool headed_ = false;
  bool has_doubted_ = false;
};

}  // namespace

Subcommand track_command() {
  return {"track", "Follow or count objects in a video",
          "  haarvest track face clip.mp4 --draw tracked.mp4 > tracks.csv\n"
          "  haarvest track face 0 --min-size 60x60 --format jsonl\n"
          "  haarvest track cars.json rtsp://camera.local/live --count --line 960,0,960,1080\n"
          "  haarvest track shop.json day.mp4 --class person --count --line door=40,0,40,480 \\\n"
          "    --zone till=300,200,500,200,500,400,300,400 --events visits.csv\n"
          "  haarvest track plates.json frames/ --fps 5 --region 0,400,1920,680",
          std::make_unique<TrackAction>()};
}

}  // namespace haarvest::cli
