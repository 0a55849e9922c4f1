#include <array>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>

#include "haarvest/video.h"
#include "media/frame_sources.h"

namespace haarvest {

class VideoReader::State {
 public:
  explicit State(std::unique_ptr<FrameSource> source)
      : source_(std::move(source)), decoder_([this] { decode_all(); }) {}

  State(const State&) = delete;
  State& operator=(const State&) = delete;

  ~State() {
    change([&] { closing_ = true; });
    decoder_.join();
  }

  const FrameSource& source() const { return *source_; }

  const Frame* next() {
    change([&] { released_ = given_; });
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return decoded_ > given_ || ended_; });
    if (decoded_ > given_) return &slots_[given_++ % slots_.size()].frame;
    if (failure_) std::rethrow_exception(failure_);
    return nullptr;
  }

  std::string shortfall() {
    const std::scoped_lock lock(mutex_);
    return ended_ && given_ == decoded_ ? source_->shortfall() : "";
  }

 private:
  struct Slot {
    cv::Mat bgr;
    GrayImage gray;
    Frame frame;
  };

  template <typename Change>
  void change(const Change& make) {
    const std::scoped_lock lock(mutex_);
    make();
    changed_.notify_all();
  }

  bool wait_for_room() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return decoded_ - released_ < slots_.size() || closing_; });
    return !closing_;
  }

  bool decode(Slot& slot, std::size_t number) {
    slot.frame = {number};
    if (!source_->read(slot.bgr, slot.frame.problem)) return false;
    if (!slot.frame.problem.empty()) return true;
    if (!slot.bgr.isContinuous()) slot.bgr = slot.bgr.clone();
    to_gray(slot.bgr.data, {slot.bgr.cols, slot.bgr.rows},
            static_cast<std::ptrdiff_t>(slot.bgr.step), ChannelOrder::kBgr, slot.gray);
    slot.frame.gray = slot.gray;
    slot.frame.bgr = slot.bgr.data;
    return true;
  }

  void decode_all() {
    try {
      for (std::size_t i = 0; wait_for_room() && decode(slots_[i % slots_.size()], i); ++i) {
        change([&] { ++decoded_; });
      }
    } catch (...) {
      failure_ = std::current_exception();
    }
    change([&] { ended_ = true; });
  }

  std::unique_ptr<FrameSource> source_;
  std::array<Slot, 4> slots_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t decoded_ = 0;   ///< Counts of frames, like the next two.
  std::size_t given_ = 0;     ///< To the caller,
  std::size_t released_ = 0;  ///< who has done with these.
  bool ended_ = false;
  bool closing_ = false;
  std::exception_ptr failure_;
  std::thread decoder_;  ///< Last, so that it starts once all else is made.
};

VideoReader::VideoReader(const std::filesystem::path& source)
    : VideoReader(std::make_unique<State>(std::filesystem::is_directory(source)
                                              ? open_frame_folder(source)
                                              : open_video_file(source))) {}

VideoReader VideoReader::camera(int number) {
  return VideoReader(std::make_unique<State>(open_camera(number)));
}

VideoReader::VideoReader(std::unique_ptr<State> state) : state_(std::move(state)) {}
VideoReader::VideoReader(VideoReader&&) noexcept = default;
VideoReader& VideoReader::operator=(VideoReader&&) noexcept = default;
VideoReader::~VideoReader() = default;

const Frame* VideoReader::next() { return state_->next(); }
std::optional<std::size_t> VideoReader::frame_count() const { return state_->source().frame_count; }
double VideoReader::frames_per_second() const { return state_->source().frames_per_second; }
std::string VideoReader::shortfall() const { return state_->shortfall(); }

}  // namespace haarvest
