#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "haarvest/video.h"
#include "media/raster.h"

namespace haarvest {

struct VideoOrigin;

/// Frames in order, decoded on the caller's thread.
class FrameSource {
 public:
  virtual ~FrameSource() = default;
  /// False at the end. Otherwise it gives three bands and perhaps the frame's time, or else sets
  /// its problem.
  virtual bool read(Raster& bgr, Frame& frame) = 0;
  /// After the end: what is missing, if anything.
  virtual std::string shortfall() const { return {}; }

  std::optional<std::size_t> frame_count;
  double frames_per_second = 25;
  bool live = false;
};

/// Each throws Error if there is no frame to be had. The options must have both their callbacks,
/// which `read` calls.
std::unique_ptr<FrameSource> open_video(const VideoOrigin& origin, const VideoOptions& options);
std::unique_ptr<FrameSource> open_frame_folder(const std::filesystem::path& folder);

}  // namespace haarvest
