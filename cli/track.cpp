#include "base/errors.h"
#include "console.h"
#include "detection_output.h"
#include "shared_options.h"
#include "subcommands.h"
#include "video.h"

namespace haarvest::cli {
namespace {

class TrackAction final : public Action {
 public:
  void declare(Command& command) override {
    constexpr Names<bool, 3> kFormats{{{"csv", false}, {"jsonl", true}, {"json", true}}};
    models_.declare_first(command);
    command.option("video", playback_.source, "A video file, a folder of frames or a camera number")
        .required();
    command.choice("--format", json_lines_, kFormats, "CSV, or JSON Lines [csv]");
    command.option("--draw", playback_.drawing,
                   "Write the video with its boxes: NAME.mp4, .mov, .mkv or .avi");
    command.option("--interval", options_.interval, "Frames from one whole search to the next");
    command.option("--patience", options_.patience,
                   "The most frames for which an object is followed without being detected");
    command.option("--confirmations", options_.confirmations,
                   "Frames in a row in which a new object must be detected before it is reported");
    models_.declare_others(command);
    declare_search(command, options_.detect);
    declare_region(command, options_.detect);
  }

  Status run(const Command& /*command*/) override {
    const VideoTools& tools = video_tools();
    require_other_file(playback_.drawing, playback_.source);
    const Follow follow = tools.tracker(models_.load(), options_);
    fields_ = {!options_.detect.angles.empty(), models_.names()};
    const Played played = tools.play(
        playback_, [&](const Frame& frame) { return print(frame.number, follow(frame.gray)); });
    say(fmt::format("{} in {}, at {:.0f} a second{}.", counted(last_id_, "object"),
                    counted(played.frames, "frame"),
                    static_cast<double>(played.frames) / std::max(played.seconds, 1e-9),
                    playback_.drawing.empty() ? "" : ", drawn in " + playback_.drawing.string()));
    return played.failed ? kFailed : kDone;
  }

 private:
  std::vector<Mark> print(std::size_t frame, const std::vector<TrackedObject>& objects) {
    make_way_for_results();
    if (!json_lines_ && !std::exchange(headed_, true)) {
      fmt::print("frame,id,{},detected\n", fields_.csv_headings());
    }
    std::vector<Mark> marks;
    for (const auto& [id, detection, detected] : objects) {
      if (json_lines_) {
        fmt::print("{{\"frame\": {}, \"id\": {}, {}, \"detected\": {}}}\n", frame, id,
                   fields_.json(detection), detected);
      } else {
        fmt::print("{},{},{},{:d}\n", frame, id, fields_.csv(detection), detected);
      }
      const std::string model = fields_.models.empty() ? "" : " " + fields_.models[detection.model];
      marks.push_back({detection.box, detection.angle, fmt::format("{}{}", id, model), id - 1});
      last_id_ = std::max(last_id_, id);
    }
    return marks;
  }

  ModelArguments models_;
  Playback playback_{.activity = "tracking"};
  TrackOptions options_;
  DetectionFields fields_;
  bool json_lines_ = false;
  bool headed_ = false;
  int last_id_ = 0;
};

}  // namespace

Subcommand track_command() {
  return {"track", "Follow objects through a video",
          "  haarvest track face clip.mp4 --draw tracked.mp4 > tracks.csv\n"
          "  haarvest track face 0 --min-size 60x60 --format jsonl\n"
          "  haarvest track plates.json frames/ --interval 5 --region 0,400,1920,680",
          std::make_unique<TrackAction>()};
}

}  // namespace haarvest::cli
