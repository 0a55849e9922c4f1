#pragma once

#include <filesystem>
#include <memory>
#include <opencv2/core/mat.hpp>
#include <optional>
#include <string>

namespace haarvest {

/// Frames in order, decoded on the caller's thread.
class FrameSource {
 public:
  virtual ~FrameSource() = default;
  /// False at the end. Otherwise it gives three channels, or else a problem.
  virtual bool read(cv::Mat& bgr, std::string& problem) = 0;
  /// After the end: what is missing, if anything.
  virtual std::string shortfall() const { return {}; }

  std::optional<std::size_t> frame_count;
  double frames_per_second = 25;
};

/// Each throws Error if there is no frame to be had.
std::unique_ptr<FrameSource> open_video_file(const std::filesystem::path& file);
std::unique_ptr<FrameSource> open_frame_folder(const std::filesystem::path& folder);
std::unique_ptr<FrameSource> open_camera(int number);

}  // namespace haarvest
