#pragma once

#include "base/aligned.h"
#include "media/demuxer.h"
#include "media/frame_colours.h"
#include "media/raster.h"

namespace haarvest {

/// Decodes a demuxer's video, and shows it as a player does.
class FrameDecoder {
 public:
  /// Throws Error if the codec is missing. With `prompt`, no frame is held back for speed.
  FrameDecoder(Demuxer& demuxer, bool prompt, int threads);

  /// Decodes the next frame. False at the end.
  bool advance();
  /// Of that frame, from the start of the source.
  double seconds() const { return seconds_; }
  FrameColours colours() const;
  /// The same for a frame that is sent again, and different for others.
  std::pair<std::int64_t, std::uint32_t> identity() const;
  /// Whether anything so far could not be decoded.
  bool met_damage() const { return met_damage_; }

  /// Gives that frame turned and mirrored by its display matrix, with square pixels, and fitted
  /// into `size`. An empty `size` becomes the frame's own.
  void show(Size& size, Raster& bgr);

 private:
  bool feed();
  RasterView converted(Size size);

  Demuxer& demuxer_;
  ffmpeg::Owner<AVCodecContext> codec_;
  ffmpeg::Owner<AVFrame> frame_;
  ffmpeg::Owner<SwsContext> scaler_;
  std::array<int, 7> scaler_key_{};  ///< What it was made for.
  AlignedVector<std::uint8_t> padded_;
  Raster flattened_;
  double seconds_ = 0;
  double next_seconds_ = 0;
  bool drained_ = false;
  bool met_damage_ = false;
};

}  // namespace haarvest
