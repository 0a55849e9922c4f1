#pragma once

#include <optional>

#include "haarvest/video.h"
#include "media/muxer.h"
#include "media/raster.h"

namespace haarvest {

/// One stream of pictures, on its way into a muxer, which it borrows.
class VideoEncoder {
 public:
  struct Settings {
    std::filesystem::path file;
    double frames_per_second = 25;
    int threads = 0;
    Survey original;
  };

  /// It takes its size and its colours from the `first` frame, which is still to be written.
  VideoEncoder(Muxer& muxer, std::size_t video, const Settings& settings, const Frame& first);

  void write(const Frame& frame, std::span<const Mark> marks);
  void finish() { encode(nullptr); }

 private:
  const Raster& drawn(const Frame& frame, std::span<const Mark> marks);
  ffmpeg::Owner<AVFrame> converted(const Raster& bgr) const;
  std::int64_t stamp_of(const Frame& frame);
  void encode(const AVFrame* picture);

  Muxer& muxer_;
  std::size_t video_;
  std::filesystem::path file_;
  AVRational rate_;
  Size size_;
  std::optional<bool> top_field_first_;
  double last_frame_ = HUGE_VAL;
  double last_frame_length_ = 0;
  ffmpeg::Owner<AVCodecContext> encoder_;
  ffmpeg::Owner<SwsContext> scaler_;
  Raster drawn_;
  Raster padded_;
  std::optional<double> last_seconds_;
  std::int64_t least_stamp_ = 0;
};

}  // namespace haarvest
