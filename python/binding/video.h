#pragma once

#include <atomic>

#include "binding.h"
#include "jobs/video_tools.h"

namespace haarvest::python {

/// A video and its current frame, which detectors and trackers read in place.
class Video {
 public:
  Video(const std::filesystem::path& source, bool colour, int threads, std::optional<bool> live);

  /// False at the end. Ctrl-C ends the wait for a stream.
  bool advance();
  const Frame& frame() const;
  /// What has happened since the last call, such as a lost connection or an unreadable frame.
  std::vector<std::string> take_notices() { return std::exchange(notices_, {}); }

 private:
  void wait_for(const std::function<void()>& work);

  bool is_stream_;
  std::atomic<bool> cancelled_ = false;
  std::vector<std::string> notices_;
  OpenVideo video_;
  const Frame* frame_ = nullptr;
};

/// Of an array of planes, or of a Video's current frame.
PictureView picture_in(nb::handle source);

}  // namespace haarvest::python
