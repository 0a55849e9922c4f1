#include <array>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "base/errors.h"
#include "haarvest/video.h"
#include "media/demuxer.h"
#include "media/frame_sources.h"

namespace haarvest {

class VideoReader::State {
 public:
  using Open = std::function<std::unique_ptr<FrameSource>(const VideoOptions&)>;

  State(const Open& open, VideoOptions options) : options_(std::move(options)) {
    require_option(options_.reconnect_seconds >= 0, "the time to reconnect cannot be negative");
    VideoOptions own = options_;
    own.cancelled = [this] { return closing_ || (options_.cancelled && options_.cancelled()); };
    own.on_notice = [this](const std::string& text) { change([&] { notices_.push_back(text); }); };
    source_ = open(own);
    for (Slot& slot : slots_) free_.push_back(&slot);
    decoder_ = std::thread([this] { decode_all(); });
  }

  State(const State&) = delete;
  State& operator=(const State&) = delete;

  ~State() {
    change([&] { closing_ = true; });
    decoder_.join();
  }

  const FrameSource& source() const { return *source_; }

  const Frame* next() {
    if (given_ != nullptr) change([&] { free_.push_back(std::exchange(given_, nullptr)); });
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [&] { return !ready_.empty() || !notices_.empty() || ended_; });
      if (notices_.empty()) break;
      const std::vector<std::string> notices = std::exchange(notices_, {});
      lock.unlock();
      if (options_.on_notice) std::ranges::for_each(notices, options_.on_notice);
      lock.lock();
    }
    if (ready_.empty() && failure_) std::rethrow_exception(failure_);
    if (ready_.empty()) return nullptr;
    given_ = ready_.front();
    ready_.pop_front();
    return &given_->frame;
  }

  std::string shortfall() {
    const std::scoped_lock lock(mutex_);
    return ended_ && ready_.empty() ? source_->shortfall() : "";
  }

 private:
  struct Slot {
    Raster bgr;
    Picture picture;
    Frame frame;
  };

  template <typename Change>
  void change(const Change& make) {
    const std::scoped_lock lock(mutex_);
    make();
    changed_.notify_all();
  }

  /// Null if the reader is closing.
  Slot* wait_for_room() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return !free_.empty() || closing_; });
    if (closing_) return nullptr;
    Slot* slot = free_.back();
    free_.pop_back();
    return slot;
  }

  bool decode(Slot& slot, std::size_t number) {
    slot.frame = {number};
    if (!source_->read(slot.bgr, slot.frame)) return false;
    if (!slot.frame.problem.empty()) return true;
    const RasterView bgr = slot.bgr;
    options_.colour ? to_picture(bgr.pixels, bgr.size, bgr.stride, ChannelOrder::kBgr, slot.picture)
                    : to_gray(bgr.pixels, bgr.size, bgr.stride, ChannelOrder::kBgr, slot.picture);
    slot.frame.gray = slot.picture.view();
    slot.frame.picture = slot.picture;
    slot.frame.bgr = bgr.pixels;
    return true;
  }

  /// With the lock held.
  void offer(Slot* slot) {
    if (source_->live && !ready_.empty()) {
      free_.push_back(ready_.front());
      ready_.pop_front();
      if (!std::exchange(has_dropped_, true))
        notices_.emplace_back("the source is live, so frames are dropped to keep up with it");
    }
    ready_.push_back(slot);
  }

  void decode_all() {
    std::exception_ptr failure;
    try {
      std::size_t number = 0;
      for (Slot* slot = wait_for_room(); slot && decode(*slot, number++); slot = wait_for_room())
        change([&] { offer(slot); });
    } catch (...) {
      failure = std::current_exception();
    }
    change([&] {
      failure_ = failure;
      ended_ = true;
    });
  }

  const VideoOptions options_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::array<Slot, 4> slots_;
  std::vector<Slot*> free_;
  std::deque<Slot*> ready_;
  Slot* given_ = nullptr;  ///< The one that the caller has.
  std::vector<std::string> notices_;
  bool has_dropped_ = false;
  bool ended_ = false;
  std::atomic<bool> closing_ = false;
  std::exception_ptr failure_;
  std::unique_ptr<FrameSource> source_;
  std::thread decoder_;
};

VideoReader::VideoReader(const std::filesystem::path& source, VideoOptions options)
    : VideoReader(std::make_unique<State>(
          [&](const VideoOptions& own) {
            std::error_code ignored;
            return std::filesystem::is_directory(source, ignored)
                       ? open_frame_folder(source)
                       : open_video(VideoOrigin::named(source), own);
          },
          std::move(options))) {}

VideoReader VideoReader::camera(int number, VideoOptions options) {
  return VideoReader(std::make_unique<State>(
      [&](const VideoOptions& own) { return open_video(VideoOrigin::camera(number), own); },
      std::move(options)));
}

VideoReader::VideoReader(std::unique_ptr<State> state) : state_(std::move(state)) {}
VideoReader::VideoReader(VideoReader&&) noexcept = default;
VideoReader& VideoReader::operator=(VideoReader&&) noexcept = default;
VideoReader::~VideoReader() = default;

const Frame* VideoReader::next() { return state_->next(); }
std::optional<std::size_t> VideoReader::frame_count() const { return state_->source().frame_count; }
double VideoReader::frames_per_second() const { return state_->source().frames_per_second; }
bool VideoReader::is_live() const { return state_->source().live; }
std::string VideoReader::shortfall() const { return state_->shortfall(); }

}  // namespace haarvest
