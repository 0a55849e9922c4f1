#pragma once

#include <cmath>
#include <filesystem>
#include <map>
#include <optional>
#include <vector>

#include "base/files.h"
#include "haarvest/output_kind.h"
#include "media/frame_colours.h"
#include "media/sound_converter.h"
#include "media/survey.h"

namespace haarvest {

/// A video file in the making: streams of pictures, and any sound that is taken from another file.
/// It takes none of that file's tags, thumbnails, subtitles or data streams.
class Muxer {
 public:
  Muxer(const std::filesystem::path& file, OutputKind kind, std::size_t videos);

  /// Each stream is copied where that keeps it as a player gives it, and is otherwise converted.
  /// Gives a note for each of those, and throws Error if one cannot be.
  std::vector<std::string> add_sound(const std::filesystem::path& source, const Survey& survey);

  bool needs_global_header() const;
  /// Once for each video, from 0.
  void start(std::size_t video, const AVCodecContext& encoder, const FrameColours& colours);
  /// Takes a packet of that encoder's, and the sound up to its time.
  void write(std::size_t video, AVPacket& packet, AVRational time_base);
  /// False if more sound was lost than at a splice.
  bool finish();

 private:
  struct Close {
    void operator()(AVFormatContext* output) const;
  };
  struct Sound {
    AVStream* stream = nullptr;
    std::optional<SoundConverter> converter;
    std::optional<std::int64_t> last_stamp;
  };

  AVStream* new_stream() const;
  bool can_hold(const AVCodecParameters& sound) const;
  void take_sound_until(double seconds);
  void convert(Sound& sound, const AVPacket* packet);
  void put(AVPacket& packet, AVRational time_base, const AVStream& stream);
  void check(int status) const;

  std::filesystem::path file_;
  PendingFile pending_;
  std::unique_ptr<AVFormatContext, Close> output_;
  std::size_t unstarted_;
  /// Packets and their time bases, which wait for the other videos to start.
  std::vector<std::pair<ffmpeg::Owner<AVPacket>, AVRational>> early_;
  std::optional<Demuxer> source_;
  std::map<int, Sound> sounds_;       ///< By their index in the source.
  double sound_seconds_ = -HUGE_VAL;  ///< How far it has been taken.
};

}  // namespace haarvest
