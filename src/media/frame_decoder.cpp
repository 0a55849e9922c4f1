#include "media/frame_decoder.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/bytes.h"
#include "base/errors.h"
#include "image/warp.h"
#include "media/picture_files.h"

namespace haarvest {
namespace {

/// The frame's own, or else its stream's.
std::span<const std::uint8_t> side_data(const AVFrame& frame, AVFrameSideDataType type,
                                        const AVStream& stream, AVPacketSideDataType stream_type) {
  const AVFrameSideData* own = av_frame_get_side_data(&frame, type);
  if (own == nullptr) return ffmpeg::side_data(stream, stream_type);
  return {own->data, own->size};
}

/// As for `reorient`.
unsigned orientation_of(const AVStream& stream, const AVFrame& frame) {
  const auto matrix =
      side_data(frame, AV_FRAME_DATA_DISPLAYMATRIX, stream, AV_PKT_DATA_DISPLAYMATRIX);
  if (matrix.empty()) return 0;
  // It takes (x, y) to (m[0] x + m[3] y, m[1] x + m[4] y).
  std::array<std::int32_t, 5> m{};
  std::memcpy(m.data(), matrix.data(), sizeof(m));
  if (std::abs(1.0 * m[1]) > std::abs(1.0 * m[0]))
    return kTranspose | (m[1] < 0 ? kMirror : 0) | (m[3] < 0 ? kFlip : 0);
  return (m[0] < 0 ? kMirror : 0) | (m[4] < 0 ? kFlip : 0);
}

int side_times(int side, double factor) {
  return std::max(static_cast<int>(std::lrint(side * factor)), 1);
}

Size with_square_pixels(const AVStream& stream, const AVFrame& frame) {
  const double aspect = av_q2d(stream.sample_aspect_ratio.num > 0 ? stream.sample_aspect_ratio
                                                                  : frame.sample_aspect_ratio);
  const bool stretched = aspect >= 0.25 && aspect <= 4 && std::abs(aspect - 1) > 0.02;
  return {stretched ? side_times(frame.width, aspect) : frame.width, frame.height};
}

/// The largest part in the middle of `room` that has this shape, or all if that is nearly so.
Rect fitted(Size shape, Size room) {
  const double ratio = 1.0 * shape.width / shape.height * room.height / room.width;
  const int width = ratio < 0.98 ? side_times(room.width, ratio) : room.width;
  const int height = ratio > 1.02 ? side_times(room.height, 1 / ratio) : room.height;
  return {(room.width - width) / 2, (room.height - height) / 2, width, height};
}

Size oriented(Size size, unsigned orientation) {
  return (orientation & kTranspose) != 0 ? Size{size.height, size.width} : size;
}

}  // namespace

FrameDecoder::FrameDecoder(Demuxer& demuxer, bool prompt, int threads)
    : demuxer_(demuxer), frame_(ffmpeg::own(av_frame_alloc())) {
  const AVStream& stream = demuxer.video();
  const AVCodec* decoder = avcodec_find_decoder(stream.codecpar->codec_id);
  if (decoder == nullptr) fail("{}", kNoFrame);
  codec_ = ffmpeg::own(avcodec_alloc_context3(decoder));
  avcodec_parameters_to_context(codec_.get(), stream.codecpar);
  codec_->pkt_timebase = stream.time_base;
  codec_->thread_count = threads;
  if (prompt) codec_->thread_type = FF_THREAD_SLICE;
  if (avcodec_open2(codec_.get(), decoder, nullptr) < 0) fail("{}", kNoFrame);
}

bool FrameDecoder::advance() {
  constexpr int kMostFailuresAtEnd = 100;
  int failures_at_end = 0;
  for (int status = 0; (status = avcodec_receive_frame(codec_.get(), frame_.get())) < 0;) {
    if (status == AVERROR_EOF) return false;
    met_damage_ |= status != AVERROR(EAGAIN);
    if (!feed() && ++failures_at_end > kMostFailuresAtEnd) return false;
  }
  met_damage_ |= frame_->decode_error_flags != 0;
  const std::int64_t stamp = frame_->best_effort_timestamp;
  seconds_ = stamp != AV_NOPTS_VALUE ? demuxer_.seconds(stamp, demuxer_.video()) : next_seconds_;
  next_seconds_ = seconds_ + 1 / demuxer_.frames_per_second();
  return true;
}

FrameColours FrameDecoder::colours() const {
  FrameColours colours{.primaries = frame_->color_primaries, .transfer = frame_->color_trc};
  // Where none is stated, a player guesses one, and must guess the same for a copy.
  const AVPixFmtDescriptor* layout =
      av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame_->format));
  if (layout != nullptr && (layout->flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL)) == 0 &&
      frame_->colorspace != AVCOL_SPC_RGB)
    colours.matrix = frame_->colorspace;
  if ((orientation_of(demuxer_.video(), *frame_) & (kTranspose | kFlip)) == 0)
    colours.top_field_first = ffmpeg::has_top_field_first(*frame_);
  for (const auto& [type, stream_type] :
       {std::pair{AV_FRAME_DATA_MASTERING_DISPLAY_METADATA, AV_PKT_DATA_MASTERING_DISPLAY_METADATA},
        {AV_FRAME_DATA_CONTENT_LIGHT_LEVEL, AV_PKT_DATA_CONTENT_LIGHT_LEVEL}}) {
    const auto bytes = side_data(*frame_, type, demuxer_.video(), stream_type);
    if (!bytes.empty()) colours.brightness[stream_type].assign(bytes.begin(), bytes.end());
  }
  return colours;
}

std::pair<std::int64_t, std::uint32_t> FrameDecoder::identity() const {
  const auto* middle_row =
      frame_->data[0] + std::ptrdiff_t{frame_->height / 2} * frame_->linesize[0];
  const auto length = static_cast<std::size_t>(std::min(frame_->width, frame_->linesize[0]));
  return {frame_->best_effort_timestamp,
          checksum({reinterpret_cast<const char*>(middle_row), length})};
}

/// False once the decoder has been told of the end.
bool FrameDecoder::feed() {
  if (drained_) return false;
  ffmpeg::Owner<AVPacket> packet = demuxer_.read();
  while (packet && (packet->stream_index != demuxer_.video().index || packet->size == 0))
    packet = demuxer_.read();
  drained_ = !packet;
  met_damage_ |= avcodec_send_packet(codec_.get(), packet.get()) < 0;
  return true;
}

void FrameDecoder::show(Size& size, Raster& bgr) {
  const unsigned orientation = orientation_of(demuxer_.video(), *frame_);
  const Size own = oriented(with_square_pixels(demuxer_.video(), *frame_), orientation);
  if (size.empty()) size = own;
  const Rect place = fitted(own, size);
  bgr.reset(size, 3);
  if (place.size() != size) std::ranges::fill(bgr.samples, 0);
  paste(converted(oriented(place.size(), orientation)), place.x, place.y, bgr, orientation);
}

RasterView FrameDecoder::converted(Size size) {
  const AVFrame& frame = *frame_;
  const std::array<int, 7> key{frame.width,       frame.height, frame.format, frame.colorspace,
                               frame.color_range, size.width,   size.height};
  const AVPixFmtDescriptor* layout = av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format));
  const bool has_alpha = layout != nullptr && (layout->flags & AV_PIX_FMT_FLAG_ALPHA) != 0;
  if (std::exchange(scaler_key_, key) != key) {
    scaler_.reset(sws_getContext(frame.width, frame.height,
                                 static_cast<AVPixelFormat>(frame.format), size.width, size.height,
                                 has_alpha ? AV_PIX_FMT_BGRA : AV_PIX_FMT_BGR24, SWS_BICUBIC,
                                 nullptr, nullptr, nullptr));
    if (!scaler_) fail("its frames have a pixel format that cannot be converted");
    if (frame.colorspace != AVCOL_SPC_UNSPECIFIED || frame.color_range == AVCOL_RANGE_JPEG) {
      const int* matrix = sws_getCoefficients(frame.colorspace);
      constexpr int kOne = 1 << 16;
      const int full_range = frame.color_range == AVCOL_RANGE_JPEG ? 1 : 0;
      sws_setColorspaceDetails(scaler_.get(), matrix, full_range, matrix, 1, 0, kOne, kOne);
    }
  }
  // The converter writes whole vectors, from aligned rows.
  const int bands = has_alpha ? 4 : 3;
  const std::array<int, 4> strides{(size.width + 127) / 64 * 64 * bands};
  padded_.resize(static_cast<std::size_t>(size.height + 1) * strides[0]);
  const std::array<std::uint8_t*, 4> planes{padded_.data()};
  sws_scale(scaler_.get(), frame.data, frame.linesize, 0, frame.height, planes.data(),
            strides.data());
  const RasterView picture(padded_.data(), size, bands, strides[0]);
  if (!has_alpha) return picture;
  const Raster all = copy_of(picture);
  flattened_ = on_white({all.with_bands({0, 1, 2}), all.with_bands({3})}).colour;
  return flattened_;
}

}  // namespace haarvest
