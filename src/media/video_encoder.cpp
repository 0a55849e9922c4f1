#include "media/video_encoder.h"

#include <algorithm>

#include "base/errors.h"
#include "image/resize.h"
#include "media/marks.h"

namespace haarvest {
namespace {

/// The usual rates, 30000 / 1001 among them, divide it, and MPEG-4 can hold it.
constexpr int kTicksPerSecond = 60000;
/// AVI has a frame at each tick, which may be empty. An unsteady rate needs many.
constexpr int kUnsteadyAviTicks = 600;

}  // namespace

VideoEncoder::VideoEncoder(Muxer& muxer, std::size_t video, const Settings& settings,
                           const Frame& first)
    : muxer_(muxer),
      video_(video),
      file_(settings.file),
      rate_(av_d2q(settings.frames_per_second, kTicksPerSecond)),
      size_(first.gray.size()) {
  const bool motion_jpeg = lower_extension(file_) == ".avi";
  const FrameColours colours = first.colours && !motion_jpeg ? *first.colours : FrameColours{};
  const AVCodec* x264 = motion_jpeg ? nullptr : avcodec_find_encoder_by_name("libx264");
  const AVCodec* codec =
      x264 ? x264 : avcodec_find_encoder(motion_jpeg ? AV_CODEC_ID_MJPEG : AV_CODEC_ID_MPEG4);
  encoder_ = ffmpeg::own(avcodec_alloc_context3(codec));
  AVCodecContext& encoder = *encoder_;
  encoder.width = size_.width + size_.width % 2;  // Colour is stored at half the size.
  encoder.height = size_.height + size_.height % 2;
  encoder.pix_fmt = motion_jpeg ? AV_PIX_FMT_YUVJ420P : AV_PIX_FMT_YUV420P;
  encoder.color_range = motion_jpeg ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
  encoder.colorspace = colours.matrix;
  encoder.color_primaries = colours.primaries;
  encoder.color_trc = colours.transfer;
  encoder.framerate = rate_;
  encoder.time_base = !motion_jpeg                        ? AVRational{1, kTicksPerSecond}
                      : settings.original.has_steady_rate ? av_inv_q(rate_)
                                                          : AVRational{1, kUnsteadyAviTicks};
  encoder.thread_count = settings.threads;
  if (x264 != nullptr && encoder.height % 4 == 0) top_field_first_ = colours.top_field_first;
  if (top_field_first_) encoder.flags |= AV_CODEC_FLAG_INTERLACED_DCT;
  if (video == 0) last_frame_ = settings.original.last_frame;
  last_frame_length_ = settings.original.last_frame_length;
  if (muxer_.needs_global_header()) encoder.flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  ffmpeg::Settings quality;
  if (x264 != nullptr) {
    quality.set("preset", "veryfast");
    quality.set("crf", "18");
    // Frames stay in order, so that their lengths hold where the rate varies.
    encoder.max_b_frames = 0;
  } else {
    encoder.flags |= AV_CODEC_FLAG_QSCALE;
    encoder.global_quality = 3 * FF_QP2LAMBDA;
  }
  if (avcodec_open2(&encoder, codec, quality.get()) < 0) {
    fail("{}: the codec is missing, or cannot take {} frames; try {}", file_.string(),
         to_text(first.gray.size()), motion_jpeg ? ".mp4" : ".avi");
  }
  muxer_.start(video, encoder, colours);
  scaler_ = ffmpeg::own(sws_getContext(encoder.width, encoder.height, AV_PIX_FMT_BGR24,
                                       encoder.width, encoder.height, encoder.pix_fmt,
                                       SWS_BILINEAR | SWS_ACCURATE_RND, nullptr, nullptr, nullptr));
  constexpr int kOne = 1 << 16;
  const int* matrix = sws_getCoefficients(colours.matrix);
  sws_setColorspaceDetails(scaler_.get(), matrix, 1, matrix, motion_jpeg ? 1 : 0, 0, kOne, kOne);
}

void VideoEncoder::write(const Frame& frame, std::span<const Mark> marks) {
  const ffmpeg::Owner<AVFrame> picture = converted(drawn(frame, marks));
  picture->pts = stamp_of(frame);
  encode(picture.get());
}

/// At the encoder's size, in rows that the converter may read past.
const Raster& VideoEncoder::drawn(const Frame& frame, std::span<const Mark> marks) {
  if (frame.bgr == nullptr) {
    drawn_ = with_three_bands(copy_of(frame.gray));
  } else {
    drawn_.reset(frame.gray.size(), 3);
    paste({frame.bgr, drawn_.size, 3}, 0, 0, drawn_);
  }
  draw_marks(drawn_, marks, ChannelOrder::kBgr);
  if (drawn_.size != size_)
    drawn_ = band_by_band(drawn_, [&](GrayView band) { return resize_smooth(band, size_); });
  const auto [width, height] = size_;
  padded_.reset({width + 32 - width % 16, height + 2}, 3);
  paste(drawn_, 0, 0, padded_);
  // An odd side is made even by repeating its edge.
  paste(RasterView(drawn_).crop({width - 1, 0, 1, height}), width, 0, padded_);
  paste(RasterView(padded_).crop({0, height - 1, width + 1, 1}), 0, height, padded_);
  return padded_;
}

ffmpeg::Owner<AVFrame> VideoEncoder::converted(const Raster& bgr) const {
  ffmpeg::Owner<AVFrame> picture = ffmpeg::own(av_frame_alloc());
  picture->width = encoder_->width;
  picture->height = encoder_->height;
  picture->format = encoder_->pix_fmt;
  picture->color_range = encoder_->color_range;
  if (top_field_first_) ffmpeg::set_interlaced(*picture, *top_field_first_);
  picture->quality = encoder_->global_quality;
  if (av_frame_get_buffer(picture.get(), 0) < 0) throw std::bad_alloc();
  const std::array<const std::uint8_t*, 4> planes{bgr.samples.data()};
  const std::array<int, 4> strides{static_cast<int>(bgr.stride())};
  sws_scale(scaler_.get(), planes.data(), strides.data(), 0, picture->height, picture->data,
            picture->linesize);
  return picture;
}

std::int64_t VideoEncoder::stamp_of(const Frame& frame) {
  const double tick = av_q2d(encoder_->time_base);
  const double period = 1 / av_q2d(rate_);
  const double seconds = frame.seconds.value_or(last_seconds_.value_or(-period) + period);
  last_seconds_ = seconds;
  // Some formats count in milliseconds, and no two frames may have one time.
  const std::int64_t least_step = std::max<std::int64_t>(std::llround(0.001 / tick), 1);
  const std::int64_t stamp = std::max<std::int64_t>(std::llround(seconds / tick), least_stamp_);
  least_stamp_ = stamp + least_step;
  return stamp;
}

/// Null ends the stream.
void VideoEncoder::encode(const AVFrame* picture) {
  int status = avcodec_send_frame(encoder_.get(), picture);
  const ffmpeg::Owner<AVPacket> packet = ffmpeg::own(av_packet_alloc());
  while (status >= 0 && (status = avcodec_receive_packet(encoder_.get(), packet.get())) >= 0) {
    packet->duration = av_rescale_q(1, av_inv_q(rate_), encoder_->time_base);
    const double tick = av_q2d(encoder_->time_base);
    if (static_cast<double>(packet->pts + 1) * tick > last_frame_)
      packet->duration =
          std::max<std::int64_t>(packet->duration, std::llround(last_frame_length_ / tick));
    muxer_.write(video_, *packet, encoder_->time_base);
  }
  if (status != AVERROR(EAGAIN) && status != AVERROR_EOF)
    fail("{}: cannot encode: {}", file_.string(), ffmpeg::error_text(status));
}

}  // namespace haarvest
