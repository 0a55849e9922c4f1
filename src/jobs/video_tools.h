#pragma once

// Loading FFmpeg's libraries takes longer than detecting in a picture. So all that needs them is in
// a module, video_module.cpp, which is loaded at its first use.

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "haarvest/redact.h"
#include "haarvest/video.h"
#include "jobs/observer.h"

namespace haarvest {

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

/// A VideoReader, for code outside the module.
struct OpenVideo {
  std::function<const Frame*()> next;
  std::function<std::string()> shortfall;  ///< Empty for a live source.
};

struct VideoTools {
  /// The source may also be a camera's number.
  OpenVideo (*open)(const std::filesystem::path& source, const VideoOptions& options);
  /// Shows progress, says what was wrong with the source, and stops early if cancelled.
  Played (*play)(const Playback& playback, Observer& observer, const FrameWork& work);
  /// Reads the source twice. If it is cancelled, or if the source has changed, it throws Error, and
  /// leaves no file. Each video stream gets a redactor of its own.
  Redacted (*redact)(const VideoRedaction& redaction, Observer& observer,
                     const std::function<Redactor()>& make_redactor);
  bool (*can_write)(const std::filesystem::path& file);
  std::optional<OutputKind> (*kind_of)(const std::filesystem::path& file);
};

/// Throws Error if the module cannot be loaded.
const VideoTools& video_tools();

}  // namespace haarvest
