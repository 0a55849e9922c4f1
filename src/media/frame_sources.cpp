#include "media/frame_sources.h"

#include <algorithm>
#include <fstream>
#include <opencv2/imgproc.hpp>
#include <opencv2/videoio.hpp>
#include <opencv2/videoio/registry.hpp>

#include "base/errors.h"
#include "haarvest/dataset.h"
#include "media/mats.h"

namespace haarvest {
namespace {

namespace fs = std::filesystem;

/// A file or a camera, whose first frame has been asked for when it is made.
class Capture : public FrameSource {
 protected:
  template <typename Source>
  bool open(const Source& source, cv::VideoCaptureAPIs backend) {
    if (!capture_.open(source, backend)) return false;
    capture_.set(cv::CAP_PROP_ORIENTATION_AUTO, 1);
    const double rate = capture_.get(cv::CAP_PROP_FPS);
    if (rate > 0 && rate <= 1000) frames_per_second = rate;
    return holding_ = capture_.grab();
  }

  bool take(cv::Mat& bgr) {
    return (std::exchange(holding_, false) || capture_.grab()) && capture_.retrieve(bgr);
  }

  cv::VideoCapture capture_;

 private:
  bool holding_ = false;
};

class VideoFile final : public Capture {
 public:
  explicit VideoFile(const fs::path& file) : name_(file.string()) {
    if (!std::ifstream(file)) {
      fail("{}: cannot open: {}", name_, std::generic_category().message(errno));
    }
    if (!cv::videoio_registry::hasBackend(cv::CAP_FFMPEG)) {
      fail("{}: this OpenCV was built without FFmpeg, and has no codecs; use a folder of frames",
           name_);
    }
    // An absolute path cannot be taken for a URL.
    if (!open(fs::absolute(file).string(), cv::CAP_FFMPEG)) {
      fail(
          "{}: no frame can be decoded. It is no video, its codec is missing, or it was cut off "
          "before its index; try `ffmpeg -i` on it",
          name_);
    }
    const double count = capture_.get(cv::CAP_PROP_FRAME_COUNT);
    if (count >= 1 && count < 1e12) frame_count = static_cast<std::size_t>(count);
    const bool sideways = cvRound(capture_.get(cv::CAP_PROP_ORIENTATION_META)) % 180 != 0;
    // OpenCV 4.6 takes the quarter turn in a phone's video the wrong way round.
    upside_down_ = sideways && CV_VERSION_MAJOR == 4 && CV_VERSION_MINOR == 6;
    const double aspect = capture_.get(cv::CAP_PROP_SAR_NUM) / capture_.get(cv::CAP_PROP_SAR_DEN);
    if (aspect >= 0.25 && aspect <= 4 && std::abs(aspect - 1) > 0.02) {
      stretch_ = sideways ? cv::Size2d(1, aspect) : cv::Size2d(aspect, 1);
    }
  }

  bool read(cv::Mat& bgr, std::string& /*problem*/) override {
    // A damaged packet fails just as the end does, but frames may follow it.
    constexpr int kMostBadPackets = 100;
    int failures = 0;
    while (!take(stretch_.empty() ? bgr : stored_)) {
      if (++failures > kMostBadPackets) return false;
    }
    if (failures > 0 && !first_gap_) first_gap_ = frames_read_;
    if (!stretch_.empty()) cv::resize(stored_, bgr, {}, stretch_.width, stretch_.height);
    if (upside_down_) cv::rotate(bgr, bgr, cv::ROTATE_180);
    ++frames_read_;
    // Frames that a decoder gives out after the last packet have no time.
    const double stamp = capture_.get(cv::CAP_PROP_POS_MSEC) / 1000 * frames_per_second;
    if (stamp > 0) longest_pause_ = std::max(longest_pause_, stamp - last_stamp_);
    last_stamp_ = stamp > 0 ? stamp : last_stamp_ + (frames_read_ > 1 ? longest_pause_ : 0);
    return true;
  }

  std::string shortfall() const override {
    // Some containers state only a duration. With a varying rate the frames then fall short of the
    // count, but their times reach it, give or take a little sound.
    const double reached =
        std::max(static_cast<double>(frames_read_), last_stamp_ + longest_pause_);
    if (frame_count && reached + 3 < static_cast<double>(*frame_count)) {
      return fmt::format(
          "{}: gives {} of the {} that it states: it is cut off or damaged, unless it was trimmed "
          "or its sound runs on",
          name_, frames_read_, counted(*frame_count, "frame"));
    }
    if (!first_gap_) return {};
    return fmt::format("{}: is damaged at frame {}; what could not be decoded is not counted",
                       name_, *first_gap_);
  }

 private:
  std::string name_;
  bool upside_down_ = false;
  cv::Size2d stretch_;  ///< To square pixels. Empty if they are.
  cv::Mat stored_;
  std::optional<std::size_t> first_gap_;
  std::size_t frames_read_ = 0;
  double last_stamp_ = 0;  ///< In frames of the stated rate, like the next.
  double longest_pause_ = 1;
};

class Camera final : public Capture {
 public:
  explicit Camera(int number) : number_(number) {
    require_range("the camera number", number, 0, 99);
    if (!open(number, cv::CAP_ANY)) {
      fail(
          "camera {}: there is none, or it is in use or not permitted; cameras count from 0, as "
          "/dev/video* do",
          number);
    }
  }

  bool read(cv::Mat& bgr, std::string& /*problem*/) override {
    if (!take(bgr)) fail("camera {}: it has stopped giving frames", number_);
    return true;
  }

 private:
  int number_;
};

/// The name with each run of digits padded, so that 2 sorts before 10.
std::string counting_order(const fs::path& file) {
  constexpr std::size_t kDigits = 24;
  const std::string name = file.string();
  std::string key;
  for (std::size_t at = 0; at < name.size();) {
    const std::size_t digits = std::min(name.find_first_not_of("0123456789", at), name.size()) - at;
    if (digits > 0) key.append(kDigits - std::min(digits, kDigits), '0');
    key.append(name, at, std::max<std::size_t>(digits, 1));
    at += std::max<std::size_t>(digits, 1);
  }
  return key;
}

class FrameFolder final : public FrameSource {
 public:
  explicit FrameFolder(const fs::path& folder) {
    for (const fs::path& file : pictures_in(folder))
      files_.emplace_back(counting_order(file), file);
    if (files_.empty()) fail("{}: holds no pictures", folder.string());
    std::sort(files_.begin(), files_.end());
    frame_count = files_.size();
  }

  bool read(cv::Mat& bgr, std::string& problem) override {
    if (next_ == files_.size()) return false;
    try {
      const cv::Mat picture = read_displayed(files_[next_++].second);
      picture.channels() == 1 ? cv::cvtColor(picture, bgr, cv::COLOR_GRAY2BGR)
                              : picture.copyTo(bgr);
    } catch (const Error& error) {
      problem = error.what();
    }
    return true;
  }

 private:
  std::vector<std::pair<std::string, fs::path>> files_;
  std::size_t next_ = 0;
};

}  // namespace

std::unique_ptr<FrameSource> open_video_file(const fs::path& file) {
  return std::make_unique<VideoFile>(file);
}

std::unique_ptr<FrameSource> open_frame_folder(const fs::path& folder) {
  return std::make_unique<FrameFolder>(folder);
}

std::unique_ptr<FrameSource> open_camera(int number) { return std::make_unique<Camera>(number); }

}  // namespace haarvest
