#include "media/frame_decoder.h"

#include <algorithm>
#include <cstring>
#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include "base/bytes.h"
#include "base/errors.h"
#include "media/mats.h"

namespace haarvest {
namespace {

/// One of the eight turns and mirrorings. The transposition comes first.
struct Orientation {
  bool transposed = false;
  bool mirrored = false;
  bool flipped = false;
};

/// The frame's own, or else its stream's.
std::span<const std::uint8_t> side_data(const AVFrame& frame, AVFrameSideDataType type,
                                        const AVStream& stream, AVPacketSideDataType stream_type) {
  const AVFrameSideData* own = av_frame_get_side_data(&frame, type);
  if (own == nullptr) return ffmpeg::side_data(stream, stream_type);
  return {own->data, own->size};
}

Orientation orientation_of(const AVStream& stream, const AVFrame& frame) {
  const auto matrix =
      side_data(frame, AV_FRAME_DATA_DISPLAYMATRIX, stream, AV_PKT_DATA_DISPLAYMATRIX);
  if (matrix.empty()) return {};
  // It takes (x, y) to (m[0] x + m[3] y, m[1] x + m[4] y).
  std::array<std::int32_t, 5> m{};
  std::memcpy(m.data(), matrix.data(), sizeof(m));
  if (std::abs(1.0 * m[1]) > std::abs(1.0 * m[0])) return {true, m[3] < 0, m[1] < 0};
  return {false, m[0] < 0, m[4] < 0};
}

cv::Size with_square_pixels(const AVStream& stream, const AVFrame& frame) {
  const double aspect = av_q2d(stream.sample_aspect_ratio.num > 0 ? stream.sample_aspect_ratio
                                                                  : frame.sample_aspect_ratio);
  const bool stretched = aspect >= 0.25 && aspect <= 4 && std::abs(aspect - 1) > 0.02;
  return {stretched ? std::max(cvRound(frame.width * aspect), 1) : frame.width, frame.height};
}

/// The largest part in the middle of `room` that has this shape, or all if that is nearly so.
cv::Rect fitted(cv::Size shape, cv::Size room) {
  const double ratio = shape.aspectRatio() / room.aspectRatio();
  cv::Size size = room;
  if (ratio < 0.98) size.width = std::max(cvRound(room.width * ratio), 1);
  if (ratio > 1.02) size.height = std::max(cvRound(room.height / ratio), 1);
  return {{(room.width - size.width) / 2, (room.height - size.height) / 2}, size};
}

cv::Size transposed_if(bool transposed, cv::Size size) {
  return transposed ? cv::Size(size.height, size.width) : size;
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
  const Orientation turn = orientation_of(demuxer_.video(), *frame_);
  if (!turn.transposed && !turn.flipped)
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

void FrameDecoder::show(cv::Size& size, cv::Mat& bgr) {
  const Orientation turn = orientation_of(demuxer_.video(), *frame_);
  const cv::Size own =
      transposed_if(turn.transposed, with_square_pixels(demuxer_.video(), *frame_));
  if (size.empty()) size = own;
  const cv::Rect place = fitted(own, size);
  cv::Mat picture = converted(transposed_if(turn.transposed, place.size()));
  if (turn.transposed) {
    cv::transpose(picture, transposed_);
    picture = transposed_;
  }
  bgr.create(size, CV_8UC3);
  if (place.size() != size) bgr.setTo(0);
  if (turn.mirrored || turn.flipped) {
    cv::flip(picture, bgr(place), turn.mirrored ? (turn.flipped ? -1 : 1) : 0);
  } else {
    picture.copyTo(bgr(place));
  }
}

cv::Mat FrameDecoder::converted(cv::Size size) {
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
    // The converter writes whole vectors, from aligned rows.
    padded_.create(size.height + 1, (size.width + 127) / 64 * 64, has_alpha ? CV_8UC4 : CV_8UC3);
  }
  const std::array<std::uint8_t*, 4> planes{padded_.data};
  const std::array<int, 4> strides{static_cast<int>(padded_.step)};
  sws_scale(scaler_.get(), frame.data, frame.linesize, 0, frame.height, planes.data(),
            strides.data());
  if (!has_alpha) return padded_(cv::Rect({}, size));
  Layers layers;
  cv::cvtColor(padded_(cv::Rect({}, size)), layers.colour, cv::COLOR_BGRA2BGR);
  cv::extractChannel(padded_(cv::Rect({}, size)), layers.alpha, 3);
  return on_white(layers).colour;
}

}  // namespace haarvest
