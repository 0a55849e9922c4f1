#pragma once

#include <array>
#include <functional>

#include "media/demuxer.h"

namespace haarvest {

/// Encodes a stream's sound again as a player gives it, from time 0: without what is edited out,
/// and with silence in its gaps.
class SoundConverter {
 public:
  using Take = std::function<void(AVPacket&)>;

  /// Borrows the stream and its demuxer. Throws Error if it cannot be decoded, or so encoded.
  SoundConverter(const Demuxer& demuxer, const AVStream& stream, AVCodecID to, bool global_header);

  const AVCodecContext& encoder() const { return *encoder_; }
  /// Null ends the stream. `take` gets any packets that are ready, in the encoder's time base.
  void convert(const AVPacket* packet, const Take& take);

  /// Each has become a gap.
  int damaged_packets() const { return damaged_packets_; }

 private:
  int open_encoder(const AVCodec& encoder, const AVChannelLayout& layout, bool global_header);
  void resample(AVFrame& frame);
  void queue(const std::uint8_t** planes, int samples);
  void encode(bool at_end, const Take& take);
  ffmpeg::Owner<AVFrame> frame_for(int samples) const;

  const Demuxer& demuxer_;
  const AVStream& stream_;
  ffmpeg::Owner<AVCodecContext> decoder_;
  ffmpeg::Owner<AVCodecContext> encoder_;
  ffmpeg::Owner<SwrContext> resampler_;
  std::array<int, 3> resampler_key_{};  ///< What it was made for.
  ffmpeg::Owner<AVAudioFifo> waiting_;
  int damaged_packets_ = 0;
  std::int64_t encoded_ = 0;  ///< Samples.
};

}  // namespace haarvest
