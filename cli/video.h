#pragma once

// Loading OpenCV's video libraries takes longer than detecting in a picture. So the command is
// built twice: video_tools.cpp has them, and video_handover.cpp starts that build when it must.

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "haarvest/track.h"
#include "haarvest/video.h"

namespace haarvest::cli {

/// The number, if that is all the name is and no file has it.
std::optional<int> camera_number(const std::filesystem::path& source);
/// Whether it is a camera number, or a file named as videos are.
bool is_video(const std::filesystem::path& source);

/// Deals with a frame, and gives what is to be drawn on it.
using FrameWork = std::function<std::vector<Mark>(const Frame&)>;
using Follow = std::function<std::vector<TrackedObject>(GrayView)>;

struct Playback {
  std::filesystem::path source;   ///< A video, a folder of frames or a camera number.
  std::filesystem::path drawing;  ///< The annotated video, if one is wanted.
  std::string activity;
};

struct Played {
  std::size_t frames = 0;
  double seconds = 0;
  bool failed = false;  ///< A frame was unreadable, or a file was left part way.
};

struct VideoTools {
  /// Shows progress, says what was wrong with the source, and stops early at Ctrl-C.
  Played (*play)(const Playback& playback, const FrameWork& work);
  Follow (*tracker)(const Detector& detector, const TrackOptions& options);
  bool (*can_write)(const std::filesystem::path& file);
};

/// Call it before anything is read or printed: it may start the command again.
const VideoTools& video_tools();

/// Those after the program's name, which main sets.
std::vector<std::string>& program_arguments();

}  // namespace haarvest::cli
