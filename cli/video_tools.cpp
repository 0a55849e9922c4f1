#include <cstdio>
#include <cstdlib>
#include <opencv2/core/utility.hpp>
#include <opencv2/core/utils/logger.hpp>

#include "base/errors.h"
#include "base/stopwatch.h"
#include "console.h"
#include "video.h"

namespace haarvest::cli {
namespace {

/// OpenCV and FFmpeg would say, in their own terms, what our messages say. Their variables still
/// bring that back.
void quieten_codecs() {
  setenv("OPENCV_FFMPEG_LOGLEVEL", "-8", 0);
  if (std::getenv("OPENCV_LOG_LEVEL") == nullptr) {
    cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
  }
}

void show_position(const VideoReader& reader, const Played& played, const std::string& activity) {
  const auto frames = static_cast<double>(played.frames);
  const std::string text = fmt::format("{}: frame {}, {:.0f} a second", activity, played.frames,
                                       frames / played.seconds);
  const auto count = reader.frame_count();
  count ? show_progress(std::min(frames / static_cast<double>(*count), 1.0), text)
        : show_status(text);
}

Played play(const Playback& playback, const FrameWork& work) {
  quieten_codecs();
  cv::setNumThreads(
      1);  // Its work here is on small patches, where its threads only compete with ours.
  const std::optional<int> camera = camera_number(playback.source);
  VideoReader reader = camera ? VideoReader::camera(*camera) : VideoReader(playback.source);
  std::optional<VideoWriter> writer;
  if (!playback.drawing.empty()) writer.emplace(playback.drawing, reader.frames_per_second());
  catch_interrupts();

  Played played;
  const Stopwatch watch;
  try {
    for (const Frame* frame = reader.next(); frame && !interrupted(); frame = reader.next()) {
      say_error(frame->problem);
      played.failed |= !frame->problem.empty();
      if (!frame->problem.empty()) continue;
      const auto marks = located(playback.source.string(), [&] { return work(*frame); });
      if (std::fflush(stdout) != 0) fail("cannot write to standard output");
      if (writer) writer->write(*frame, marks);
      ++played.frames;
      played.seconds = watch.seconds();
      show_position(reader, played, playback.activity);
    }
  } catch (const Error& error) {
    if (played.frames == 0) throw;
    say_error(error.what());  // What has been drawn is still kept.
    played.failed = true;
  }
  end_progress();
  if (writer) writer->finish();
  if (interrupted() && !camera) {
    say_error(fmt::format("interrupted after {}", counted(played.frames, "frame")));
    played.failed = true;
  }
  say_error(reader.shortfall());
  return played;
}

Follow tracker(const Detector& detector, const TrackOptions& options) {
  return [state = std::make_shared<Tracker>(detector, options)](GrayView frame) {
    return state->update(frame);
  };
}

}  // namespace

const VideoTools& video_tools() {
  static constexpr VideoTools kTools{play, tracker, can_write_video};
  return kTools;
}

}  // namespace haarvest::cli
