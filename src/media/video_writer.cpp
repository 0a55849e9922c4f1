#include <algorithm>

#include "base/errors.h"
#include "haarvest/video.h"
#include "media/video_encoder.h"

namespace haarvest {

namespace fs = std::filesystem;

namespace {

Survey survey_for(const fs::path& file, const VideoWriterOptions& options) {
  const bool is_needed = options.kind == OutputKind::kRedacted || lower_extension(file) == ".avi";
  Survey found =
      is_needed && !options.original.empty() ? survey(options.original) : Survey{.videos = {0}};
  if (options.kind != OutputKind::kRedacted) found.videos.resize(1);
  return found;
}

}  // namespace

class VideoWriter::State {
 public:
  State(const fs::path& file, double frames_per_second, const VideoWriterOptions& options)
      : survey_(survey_for(file, options)),
        settings_{file, frames_per_second, options.threads, survey_},
        muxer_(file, options.kind, survey_.videos.size()),
        encoders_(survey_.videos.size()) {
    if (options.kind != OutputKind::kRedacted || options.original.empty()) return;
    require_option(!survey_.is_hdr || lower_extension(file) != ".avi",
                   "{}: cannot hold the HDR colours of {}; name a .mp4 or .mkv file", file.string(),
                   options.original.string());
    if (survey_.starts_part_way) {
      fail(
          "{}: has other tracks part way, as unlike recordings have when they are joined; redact "
          "them apart",
          options.original.string());
    }
    notes_ = muxer_.add_sound(options.original, survey_);
    if (survey_.has_subtitles)
      notes_.push_back(options.original.string() +
                       ": its subtitles are left out, since they may tell names or places");
    for (const int stream : survey_.unknown) {
      notes_.push_back(
          fmt::format("{}: its track {} is left out, since FFmpeg does not know its codec",
                      options.original.string(), stream + 1));
    }
  }

  const std::vector<int>& streams() const { return survey_.videos; }
  const std::vector<std::string>& notes() const { return notes_; }

  void write(const Frame& frame, std::span<const Mark> marks) {
    if (frame.gray.size().empty())
      fail("{}: a frame to be written is empty", settings_.file.string());
    // The frames of any other stream go with the first.
    const std::size_t video =
        (std::ranges::find(streams(), frame.stream) - streams().begin()) % streams().size();
    std::unique_ptr<VideoEncoder>& encoder = encoders_[video];
    if (!encoder) encoder = std::make_unique<VideoEncoder>(muxer_, video, settings_, frame);
    encoder->write(frame, marks);
  }

  void finish() {
    for (const std::unique_ptr<VideoEncoder>& encoder : encoders_) {
      if (encoder) encoder->finish();
    }
    if (!muxer_.finish())
      fail("{}: lacks some of the original's sound, which could not be decoded",
           settings_.file.string());
  }

 private:
  const Survey survey_;
  const VideoEncoder::Settings settings_;
  Muxer muxer_;
  std::vector<std::unique_ptr<VideoEncoder>> encoders_;
  std::vector<std::string> notes_;
};

bool can_write_video(const fs::path& file) {
  constexpr std::array kExtensions{".mp4", ".m4v", ".mov", ".mkv", ".ts", ".avi"};
  return std::ranges::count(kExtensions, lower_extension(file)) > 0;
}

VideoWriter::VideoWriter(const fs::path& file, double frames_per_second,
                         const VideoWriterOptions& options) {
  require_option(can_write_video(file),
                 "{}: a video's name must end in .mp4, .mov, .mkv, .ts or .avi", file.string());
  require_range("the frame rate", frames_per_second, 0.01, 1000);
  state_ = std::make_unique<State>(file, frames_per_second, options);
}

VideoWriter::VideoWriter(VideoWriter&&) noexcept = default;
VideoWriter& VideoWriter::operator=(VideoWriter&&) noexcept = default;
VideoWriter::~VideoWriter() = default;

const std::vector<int>& VideoWriter::streams() const { return state_->streams(); }
const std::vector<std::string>& VideoWriter::notes() const { return state_->notes(); }

void VideoWriter::write(const Frame& frame, std::span<const Mark> marks) {
  state_->write(frame, marks);
}
void VideoWriter::finish() { state_->finish(); }

}  // namespace haarvest
