#pragma once

// Loading FFmpeg's libraries takes longer than detecting in a picture. So the command is built
// twice: video_tools.cpp has them, and video_handover.cpp starts that build when it must.

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "command.h"
#include "haarvest/redact.h"
#include "haarvest/video.h"

namespace haarvest::cli {

/// The number, if that is all the name is and no file has it.
std::optional<int> camera_number(const std::filesystem::path& source);
/// Whether it is a camera number, an address or -, and so can be read only once.
bool is_stream(const std::filesystem::path& source);
/// Whether it is one of those, or a file named as videos are.
bool is_video(const std::filesystem::path& source);

void declare_streams(Command& command, VideoOptions& options);

/// Deals with a frame, and gives what is to be drawn on it.
using FrameWork = std::function<std::vector<Mark>(const Frame&)>;

struct Playback {
  std::filesystem::path source;   ///< A video, a stream or a folder of frames.
  std::filesystem::path drawing;  ///< The annotated video, if one is wanted.
  std::string activity;
  VideoOptions options;
  std::optional<double> folder_rate;  ///< Frames a second for the drawing of a folder.
};

struct Played {
  std::size_t frames = 0;
  std::size_t dropped = 0;  ///< Of a live source.
  double seconds = 0;
  bool failed = false;  ///< A frame was unreadable, or a source was left part way.
};

struct VideoRedaction {
  std::filesystem::path source;
  std::filesystem::path file;
  HidingStyle style = HidingStyle::kBlur;
  VideoOptions options;
};

struct Redacted {
  std::size_t frames = 0;
  std::size_t frames_with_regions = 0;
  std::string shortfall;  ///< As in VideoReader.
};

struct VideoTools {
  /// Shows progress, says what was wrong with the source, and stops early at Ctrl-C.
  Played (*play)(const Playback& playback, const FrameWork& work);
  /// Reads the source twice. After Ctrl-C, or if the source has changed, it throws Error, and
  /// leaves no file. Each video stream gets a redactor of its own.
  Redacted (*redact)(const VideoRedaction& redaction,
                     const std::function<Redactor()>& make_redactor);
  bool (*can_write)(const std::filesystem::path& file);
  std::optional<OutputKind> (*kind_of)(const std::filesystem::path& file);
};

/// Call it before anything is read or printed: it may start the command again.
const VideoTools& video_tools();

/// Those after the program's name, which main sets.
std::vector<std::string>& program_arguments();

}  // namespace haarvest::cli
