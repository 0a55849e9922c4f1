#include <algorithm>
#include <chrono>
#include <deque>
#include <thread>

#include "base/errors.h"
#include "media/frame_decoder.h"
#include "media/frame_sources.h"

namespace haarvest {
namespace {

using Kind = VideoOrigin::Kind;

/// A file, pipe, stream or camera. Its first frame has been decoded when it is made.
class VideoSource final : public FrameSource {
 public:
  VideoSource(VideoOrigin origin, VideoOptions options)
      : origin_(std::move(origin)), options_(std::move(options)) {
    located(origin_.name, [&] { connect(); });
    frames_per_second = demuxer_->frames_per_second();
    if (const std::optional<double> seconds = demuxer_->stated_seconds())
      frame_count =
          static_cast<std::size_t>(std::clamp(*seconds * frames_per_second + 0.5, 1.0, 1e12));
    endless_ = demuxer_->is_endless();
    colours_ = std::make_shared<const FrameColours>(decoder_->colours());
    if (options_.live) {
      live = *options_.live;
    } else if (origin_.kind == Kind::kPipe) {
      live = demuxer_->arrives_in_real_time();
    } else {
      live = origin_.kind == Kind::kCamera || (endless_ && !demuxer_->is_segmented());
    }
  }

  bool read(Raster& bgr, Frame& frame) override {
    return located(origin_.name, [&] {
      if (!std::exchange(holding_, false) && !advance()) return false;
      if (decoder_->met_damage() && !first_damage_) first_damage_ = frames_read_;
      decoder_->show(size_, bgr);
      // Without time stamps, a live frame's time is that of its arrival.
      if (frames_read_++ == 0) clock_.lap();
      last_seconds_ =
          live && !demuxer_->has_clock() ? clock_.seconds() : seconds_before_ + decoder_->seconds();
      frame.seconds = last_seconds_;
      frame.stream = demuxer_->video().index;
      frame.colours = colours_;
      if (endless_ && demuxer_->is_segmented()) remember();
      return true;
    });
  }

  std::string shortfall() const override {
    if (endless_ || cancelled()) return {};
    const std::optional<double> stated = demuxer_->stated_seconds();
    if (stated && (*stated - demuxer_->seconds_read()) * frames_per_second > 3) {
      return fmt::format("{}: gives {} of the {} that it states: it is cut off or damaged",
                         origin_.name, frames_read_, counted(frame_count.value_or(0), "frame"));
    }
    if (!demuxer_->loss().empty())
      return fmt::format("{}: gives only {}: {}", origin_.name, counted(frames_read_, "frame"),
                         demuxer_->loss());
    if (!decoder_->met_damage()) return {};
    return fmt::format("{}: is damaged at frame {}; what could not be decoded is not counted",
                       origin_.name, first_damage_.value_or(frames_read_));
  }

 private:
  bool cancelled() const { return options_.cancelled(); }

  void connect() {
    decoder_.reset();
    demuxer_.emplace(origin_, options_.cancelled, options_.stream);
    decoder_.emplace(*demuxer_, origin_.kind != Kind::kFile, options_.threads);
    while (decoder_->advance()) {
      if (std::ranges::count(given_, decoder_->identity()) == 0) return;
    }
    fail("{}",
         demuxer_->loss().empty() || origin_.kind != Kind::kNetwork ? kNoFrame : demuxer_->loss());
  }

  /// A playlist offers its last few segments again to a new connection.
  void remember() {
    constexpr std::size_t kMostFrames = 10000;
    given_.push_back(decoder_->identity());
    if (given_.size() > kMostFrames) given_.pop_front();
  }

  bool advance() {
    if (decoder_->advance()) return true;
    if (cancelled()) return false;
    if (origin_.kind == Kind::kCamera) fail("it has stopped giving frames");
    return endless_ && options_.reconnect_seconds > 0 && reconnect();
  }

  /// False if that was cancelled.
  bool reconnect() {
    constexpr double kShortestPause = 0.1;
    constexpr double kLongestPause = 2;
    options_.on_notice(origin_.name + ": the connection is lost; trying again");
    const Stopwatch lost;
    while (wait(std::clamp(lost.seconds(), kShortestPause, kLongestPause))) {
      try {
        connect();
      } catch (const Error& error) {
        if (cancelled() || lost.seconds() < options_.reconnect_seconds) continue;
        fail("it has not come back in {:g} seconds: {}", options_.reconnect_seconds, error.what());
      }
      seconds_before_ = last_seconds_ + lost.seconds() - decoder_->seconds();
      options_.on_notice(origin_.name + ": connected again");
      return true;
    }
    return false;
  }

  /// False if it was cancelled.
  bool wait(double seconds) const {
    for (const Stopwatch watch; watch.seconds() < seconds && !cancelled();)
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    return !cancelled();
  }

  VideoOrigin origin_;
  VideoOptions options_;
  std::optional<Demuxer> demuxer_;
  std::optional<FrameDecoder> decoder_;
  std::shared_ptr<const FrameColours> colours_;
  std::deque<std::pair<std::int64_t, std::uint32_t>> given_;
  bool endless_ = false;
  bool holding_ = true;  ///< The decoder has a frame that was not yet given.
  Size size_;            ///< Of the first frame, and so of all.
  std::size_t frames_read_ = 0;
  std::optional<std::size_t> first_damage_;
  Stopwatch clock_;
  double seconds_before_ = 0;  ///< The start of this connection.
  double last_seconds_ = 0;
};

}  // namespace

std::unique_ptr<FrameSource> open_video(const VideoOrigin& origin, const VideoOptions& options) {
  return std::make_unique<VideoSource>(origin, options);
}

}  // namespace haarvest
