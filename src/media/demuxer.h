#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "base/stopwatch.h"
#include "media/ffmpeg.h"
#include "media/steady_clock.h"

namespace haarvest {

/// Where a video's bytes come from.
struct VideoOrigin {
  enum class Kind : std::uint8_t { kFile, kPipe, kNetwork, kCamera };

  /// Throws Error for an address of a kind that is not read.
  static VideoOrigin named(const std::filesystem::path& source);
  static VideoOrigin camera(int number);

  Kind kind = Kind::kFile;
  std::string address;  ///< For FFmpeg. It may hold a password.
  std::string name;     ///< For messages.
};

/// An open file or connection, which gives the packets of all its streams.
class Demuxer {
 public:
  /// Throws Error, without the origin's name, if it cannot be opened or has no video. Waiting ends
  /// once `cancelled`, which may be empty, says so. Its video is that `stream`, or else the main
  /// one.
  Demuxer(const VideoOrigin& origin, std::function<bool()> cancelled,
          std::optional<int> stream = {});
  Demuxer(const Demuxer&) = delete;
  Demuxer& operator=(const Demuxer&) = delete;

  /// Null at the end, or when the connection is lost. Its time never starts again.
  ffmpeg::Owner<AVPacket> read();

  std::span<AVStream* const> streams() const { return {input_->streams, input_->nb_streams}; }
  const AVStream& video() const { return *video_; }
  const AVFormatContext& container() const { return *input_; }
  double frames_per_second() const { return frames_per_second_; }
  /// A stream's time stamp, in seconds from the start of the whole.
  double seconds(std::int64_t stamp, const AVStream& stream) const;
  std::optional<double> stated_seconds() const;
  /// The latest end of the packets that were read.
  double seconds_read() const { return seconds_read_; }
  bool has_restarted() const { return clock_.has_restarted(); }
  /// Why some of it could not be read, or "".
  const std::string& loss() const { return loss_; }
  /// Whether it gives a rate or time stamps of its own, as bare H.264 and Motion JPEG do not.
  bool has_clock() const;
  /// Whether it is a connection with no end in sight.
  bool is_endless() const;
  /// Whether frames come many at a time, in files of some seconds each.
  bool is_segmented() const;
  /// Reads ahead for up to a second, to tell a camera behind a pipe from a file.
  bool arrives_in_real_time();

 private:
  static int must_stop(void* self);
  static int read_standard_input(void* self, std::uint8_t* bytes, int size);
  static int open_part(AVFormatContext* input, AVIOContext** part, const char* address, int flags,
                       AVDictionary** settings);
  void open(const VideoOrigin& origin);
  ffmpeg::Owner<AVPacket> read_new();
  void note_hole(const AVPacket& packet);
  void note_end(int status);

  VideoOrigin::Kind kind_;
  std::function<bool()> cancelled_;
  Stopwatch waiting_;
  ffmpeg::Owner<AVIOContext> pipe_;
  ffmpeg::Owner<AVFormatContext> input_;
  AVStream* video_ = nullptr;
  double frames_per_second_ = 25;
  double seconds_read_ = 0;
  SteadyClock clock_;
  std::optional<double> last_frame_seconds_;
  bool is_steady_ = true;
  std::string loss_;
  decltype(AVFormatContext::io_open) usual_open_ = nullptr;
  int parts_ = 0;  ///< That FFmpeg has asked for.
  std::deque<ffmpeg::Owner<AVPacket>> read_ahead_;
};

/// The message for a source of which no frame can be had.
inline constexpr const char* kNoFrame =
    "no frame can be decoded. It is no video, its codec is missing, or it was cut off before its "
    "index; try `ffmpeg -i` on it";

}  // namespace haarvest
