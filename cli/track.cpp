#include "haarvest/track.h"

#include <algorithm>
#include <cmath>

#include "base/errors.h"
#include "base/json.h"
#include "base/text.h"
#include "console.h"
#include "detection_output.h"
#include "haarvest/count.h"
#include "image/turned_box.h"
#include "output.h"
#include "shared_options.h"
#include "subcommands.h"
#include "video.h"

namespace haarvest::cli {
namespace {

CountingLine parse_line(const std::string& text) {
  std::vector<std::optional<double>> numbers;
  for (const std::string_view part : split(text, ", ")) numbers.push_back(parse_number(part));
  require_option(numbers.size() == 4 && std::ranges::count(numbers, std::optional<double>()) == 0,
                 "--line: {} is no line; write X1,Y1,X2,Y2 in pixels, as in 320,0,320,480",
                 excerpt(text));
  return {numbers[0].value(), numbers[1].value(), numbers[2].value(), numbers[3].value()};
}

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
    command.flag("--count", count_, "Give the distinct objects of each class, in place of boxes");
    command.parsed(
        "--line", "X1,Y1,X2,Y2", [&](const std::string& text) { line_ = parse_line(text); },
        "With --count: also count the crossings of this line");
    command.group("Tracking");
    command.option("--interval", options_.interval, "Frames from one whole search to the next");
    command.option("--patience", options_.patience,
                   "The most frames for which an object is followed without being detected");
    command.option("--confirmations", options_.confirmations,
                   "Frames in a row in which a new object must be detected before it is reported");
    declare_streams(command, playback_.options);
    models_.declare_others(command);
    declare_search(command, options_.detect);
    declare_region(command, options_.detect);
  }

  Status run(const Command& /*command*/) override {
    const VideoTools& tools = video_tools();
    require_option(count_ || !line_, "--line needs --count");
    Outputs outputs(read_mark);
    outputs.protect(playback_.source);
    if (tools.can_write(playback_.drawing)) outputs.add(playback_.drawing, OutputKind::kDrawing);
    const Detector detector = models_.load();
    Tracker tracker(detector, options_);
    const DetectionFields fields{Legend(detector, models_.names()),
                                 !options_.detect.angles.empty()};
    TrackCounter counter(fields.legend, line_);
    playback_.options.colour = detector.uses_colour();
    playback_.options.threads = options_.detect.threads;
    const Played played = tools.play(playback_, [&](const Frame& frame) {
      const std::vector<TrackedObject> objects = tracker.update(frame.picture);
      count_ ? counter.add(objects) : print(frame.number, objects, fields);
      for (const TrackedObject& object : objects) last_id_ = std::max(last_id_, object.id);
      return marks_of(objects, fields.legend, counter);
    });
    if (count_) print(counter.counts(), fields.legend);
    say(fmt::format(
        "{} in {}{}, at {:.0f} a second{}.", counted(last_id_, "object"),
        counted(played.frames, "frame"),
        played.dropped == 0 ? "" : fmt::format(" ({} more were dropped)", played.dropped),
        static_cast<double>(played.frames) / std::max(played.seconds, 1e-9),
        playback_.drawing.empty() ? "" : ", drawn in " + playback_.drawing.string()));
    return played.failed ? kFailed : kDone;
  }

 private:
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

  void print(const std::vector<TrackCount>& counts, const Legend& legend) const {
    if (!json_lines_) fmt::print("class,objects{}\n", line_ ? ",crossings,forward,backward" : "");
    for (std::size_t i = 0; i < counts.size(); ++i) {
      const auto [objects, forward, backward] = counts[i];
      const std::string name = legend.classes()[i].empty() ? "all" : legend.classes()[i];
      if (json_lines_) {
        fmt::print(R"({{"class": {}, "objects": {})", json_string(name), objects);
        if (line_) {
          fmt::print(R"(, "crossings": {}, "forward": {}, "backward": {})", forward + backward,
                     forward, backward);
        }
      } else {
        fmt::print("{},{}", csv_text(name), objects);
        if (line_) fmt::print(",{},{},{}", forward + backward, forward, backward);
      }
      fmt::print("{}\n", json_lines_ ? "}" : "");
    }
  }

  /// In the class's colour, or else in the object's own.
  std::vector<Mark> marks_of(const std::vector<TrackedObject>& objects, const Legend& legend,
                             const TrackCounter& counter) const {
    std::vector<Mark> marks;
    if (playback_.drawing.empty()) return marks;
    for (const auto& [id, detection, detected] : objects) {
      const std::string& name = legend.name_of(detection);
      marks.push_back({detection.box, detection.angle,
                       fmt::format("{}{}{}", id, name.empty() ? "" : " ", name),
                       legend.names_classes() ? legend.class_of(detection) : id - 1});
    }
    if (line_) marks.push_back(mark_of(*line_, counter));
    return marks;
  }

  /// A line is a turned box without height.
  static Mark mark_of(const CountingLine& line, const TrackCounter& counter) {
    TrackCount all;
    for (const TrackCount& count : counter.counts()) {
      all.forward += count.forward;
      all.backward += count.backward;
    }
    const double across = line.x2 - line.x1;
    const double down = line.y2 - line.y1;
    const int length = static_cast<int>(std::min(std::hypot(across, down), 1e6));
    return {box_round({line.x1 + across / 2, line.y1 + down / 2}, {length, 0}),
            std::atan2(down, across) / radians(1),
            fmt::format("{} forward, {} backward", all.forward, all.backward), 4};
  }

  ModelArguments models_;
  Playback playback_{.activity = "tracking"};
  TrackOptions options_;
  bool json_lines_ = false;
  bool count_ = false;
  std::optional<CountingLine> line_;
  bool headed_ = false;
  int last_id_ = 0;
};

}  // namespace

Subcommand track_command() {
  return {"track", "Follow or count objects in a video",
          "  haarvest track face clip.mp4 --draw tracked.mp4 > tracks.csv\n"
          "  haarvest track face 0 --min-size 60x60 --format jsonl\n"
          "  haarvest track cars.json rtsp://camera.local/live --count --line 960,0,960,1080\n"
          "  haarvest track plates.json frames/ --interval 5 --region 0,400,1920,680",
          std::make_unique<TrackAction>()};
}

}  // namespace haarvest::cli
