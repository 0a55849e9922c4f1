#include <opencv2/imgproc.hpp>
#include <opencv2/videoio.hpp>

#include "base/errors.h"
#include "base/files.h"
#include "haarvest/video.h"
#include "media/mats.h"

namespace haarvest {

namespace fs = std::filesystem;

struct VideoWriter::State {
  State(const fs::path& target, double rate)
      : file(target), pending(target), frames_per_second(rate) {}

  void open(cv::Size first) {
    size = {first.width + first.width % 2, first.height + first.height % 2};  // As codecs need.
    const bool motion_jpeg = lower_extension(file) == ".avi";
    const int codec = motion_jpeg ? cv::VideoWriter::fourcc('M', 'J', 'P', 'G')
                                  : cv::VideoWriter::fourcc('m', 'p', '4', 'v');
    // MPEG-4 cannot hold a rate with more decimals.
    const double rate = std::round(frames_per_second * 100) / 100;
    if (!writer.open(pending.temporary().string(), cv::CAP_FFMPEG, codec, rate, size)) {
      fail("{}: the {} codec is missing, or cannot take {}x{} frames; try {}", file.string(),
           motion_jpeg ? "Motion JPEG" : "MPEG-4", size.width, size.height,
           motion_jpeg ? ".mp4" : ".avi");
    }
  }

  /// OpenCV's writer reports no failure, so the file's packets are counted, undecoded.
  std::size_t frames_on_disk() const {
    cv::VideoCapture capture(pending.temporary().string(), cv::CAP_FFMPEG);
    capture.set(cv::CAP_PROP_FORMAT, -1);
    std::size_t count = 0;
    while (capture.grab()) ++count;
    return count;
  }

  fs::path file;
  PendingFile pending;
  double frames_per_second;
  cv::VideoWriter writer;
  cv::Size size;
  cv::Mat drawn;
  cv::Mat stretched;
  std::size_t frames = 0;
};

bool can_write_video(const fs::path& file) {
  const std::string extension = lower_extension(file);
  return extension == ".mp4" || extension == ".m4v" || extension == ".mov" || extension == ".mkv" ||
         extension == ".avi";
}

VideoWriter::VideoWriter(const fs::path& file, double frames_per_second) {
  require_option(can_write_video(file), "{}: a video's name must end in .mp4, .mov, .mkv or .avi",
                 file.string());
  require_range("the frame rate", frames_per_second, 0.01, 1000);
  state_ = std::make_unique<State>(file, frames_per_second);
}

VideoWriter::VideoWriter(VideoWriter&&) noexcept = default;
VideoWriter& VideoWriter::operator=(VideoWriter&&) noexcept = default;
VideoWriter::~VideoWriter() = default;

void VideoWriter::write(const Frame& frame, std::span<const Mark> marks) {
  if (frame.gray.size().empty()) fail("{}: a frame to be written is empty", state_->file.string());
  cv::Mat& drawn = state_->drawn;
  if (frame.bgr == nullptr) {
    cv::cvtColor(mat_of(frame.gray), drawn, cv::COLOR_GRAY2BGR);
  } else {
    cv::Mat(frame.gray.height, frame.gray.width, CV_8UC3, const_cast<std::uint8_t*>(frame.bgr))
        .copyTo(drawn);
  }
  draw_marks(drawn, marks);
  if (state_->frames == 0) state_->open(drawn.size());
  const bool fits = drawn.size() == state_->size;
  if (!fits) cv::resize(drawn, state_->stretched, state_->size);
  state_->writer.write(fits ? drawn : state_->stretched);
  ++state_->frames;
}

void VideoWriter::finish() {
  state_->writer.release();
  if (state_->frames == 0) fail("{}: there was no frame to write", state_->file.string());
  if (state_->frames_on_disk() < state_->frames) {
    fail("{}: cannot write all of it; is the disk full?", state_->file.string());
  }
  state_->pending.commit();
}

}  // namespace haarvest
