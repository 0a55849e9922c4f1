#include "media/sound_converter.h"

extern "C" {
#include <libavutil/opt.h>
}

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/errors.h"

namespace haarvest {
namespace {

constexpr int kBitsForEachChannel =
    128'000;  // A second, for AAC, which then loses nothing audible.
constexpr std::array kAacRates{8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000, 96000};

void check_sound(int status) {
  if (status < 0) fail("its sound cannot be converted: {}", ffmpeg::error_text(status));
}

}  // namespace

SoundConverter::SoundConverter(const Demuxer& demuxer, const AVStream& stream, AVCodecID to,
                               bool global_header)
    : demuxer_(demuxer), stream_(stream) {
  const AVCodec* decoder = avcodec_find_decoder(stream.codecpar->codec_id);
  const AVCodec* encoder = avcodec_find_encoder(to);
  check_sound(decoder == nullptr   ? AVERROR_DECODER_NOT_FOUND
              : encoder == nullptr ? AVERROR_ENCODER_NOT_FOUND
                                   : 0);
  decoder_ = ffmpeg::own(avcodec_alloc_context3(decoder));
  check_sound(avcodec_parameters_to_context(decoder_.get(), stream.codecpar));
  decoder_->pkt_timebase = stream.time_base;
  check_sound(avcodec_open2(decoder_.get(), decoder, nullptr));

  AVChannelLayout usual{};
  av_channel_layout_default(&usual, decoder_->ch_layout.nb_channels);
  // Few players take AAC whose rear speakers are at the side.
  const AVChannelLayout& own = decoder_->ch_layout;
  const bool keeps_own = own.order == AV_CHANNEL_ORDER_NATIVE &&
                         (to != AV_CODEC_ID_AAC || own.u.mask != AV_CH_LAYOUT_5POINT1);
  if (!keeps_own || open_encoder(*encoder, own, global_header) < 0)
    check_sound(open_encoder(*encoder, usual, global_header));
  waiting_ = ffmpeg::own(av_audio_fifo_alloc(encoder_->sample_fmt, usual.nb_channels, 1));
}

int SoundConverter::open_encoder(const AVCodec& encoder, const AVChannelLayout& layout,
                                 bool global_header) {
  const AVCodecID to = encoder.id;
  encoder_ = ffmpeg::own(avcodec_alloc_context3(&encoder));
  AVCodecContext& out = *encoder_;
  const int channels = decoder_->ch_layout.nb_channels;
  const bool is_aac = to == AV_CODEC_ID_AAC;
  const bool is_deep = to == AV_CODEC_ID_FLAC && av_get_bytes_per_sample(decoder_->sample_fmt) > 2;
  av_channel_layout_copy(&out.ch_layout, &layout);
  out.sample_fmt = is_aac ? AV_SAMPLE_FMT_FLTP : is_deep ? AV_SAMPLE_FMT_S32 : AV_SAMPLE_FMT_S16;
  if (is_deep) out.bits_per_raw_sample = 24;
  out.sample_rate = is_aac && std::ranges::count(kAacRates, decoder_->sample_rate) == 0
                        ? 48000
                        : decoder_->sample_rate;
  if (is_aac)
    out.bit_rate = std::int64_t{std::min(kBitsForEachChannel, 4 * out.sample_rate)} * channels;
  out.time_base = {1, out.sample_rate};
  if (global_header) out.flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  return avcodec_open2(&out, &encoder, nullptr);
}

void SoundConverter::convert(const AVPacket* packet, const Take& take) {
  damaged_packets_ += avcodec_send_packet(decoder_.get(), packet) < 0 ? 1 : 0;
  const ffmpeg::Owner<AVFrame> frame = ffmpeg::own(av_frame_alloc());
  while (avcodec_receive_frame(decoder_.get(), frame.get()) >= 0) resample(*frame);
  if (packet == nullptr && resampler_) queue(nullptr, 0);
  encode(packet == nullptr, take);
}

void SoundConverter::resample(AVFrame& frame) {
  constexpr double kHarmlessSlip = 0.02;  // Seconds.
  const AVCodecContext& out = *encoder_;
  const std::array key{frame.format, frame.sample_rate, frame.ch_layout.nb_channels};
  if (std::exchange(resampler_key_, key) != key) {
    if (frame.ch_layout.order == AV_CHANNEL_ORDER_UNSPEC)
      av_channel_layout_default(&frame.ch_layout, key[2]);
    SwrContext* made = nullptr;
    check_sound(swr_alloc_set_opts2(&made, &encoder_->ch_layout, out.sample_fmt, out.sample_rate,
                                    &frame.ch_layout, static_cast<AVSampleFormat>(frame.format),
                                    frame.sample_rate, 0, nullptr));
    resampler_.reset(made);
    // It pads and trims by the frames' times, and never stretches.
    av_opt_set_double(made, "min_comp", 0.001, 0);
    av_opt_set_double(made, "min_hard_comp", kHarmlessSlip, 0);
    const std::int64_t done = encoded_ + av_audio_fifo_size(waiting_.get());
    av_opt_set_int(made, "first_pts", av_rescale(done, frame.sample_rate, out.sample_rate), 0);
    check_sound(swr_init(made));
  }
  if (frame.pts != AV_NOPTS_VALUE) {
    swr_next_pts(resampler_.get(), std::llround(demuxer_.seconds(frame.pts, stream_) *
                                                frame.sample_rate * out.sample_rate));
  }
  queue(const_cast<const std::uint8_t**>(frame.extended_data), frame.nb_samples);
}

void SoundConverter::queue(const std::uint8_t** planes, int samples) {
  const ffmpeg::Owner<AVFrame> made =
      frame_for(std::max(swr_get_out_samples(resampler_.get(), samples), 1));
  const int count =
      swr_convert(resampler_.get(), made->extended_data, made->nb_samples, planes, samples);
  check_sound(count);
  check_sound(
      av_audio_fifo_write(waiting_.get(), reinterpret_cast<void**>(made->extended_data), count));
}

void SoundConverter::encode(bool at_end, const Take& take) {
  const ffmpeg::Owner<AVPacket> packet = ffmpeg::own(av_packet_alloc());
  const auto send = [&](const AVFrame* frame) {
    check_sound(avcodec_send_frame(encoder_.get(), frame));
    while (avcodec_receive_packet(encoder_.get(), packet.get()) >= 0) take(*packet);
  };
  const int whole = encoder_->frame_size > 0 ? encoder_->frame_size : 1024;
  while (av_audio_fifo_size(waiting_.get()) >= (at_end ? 1 : whole)) {
    const ffmpeg::Owner<AVFrame> frame =
        frame_for(std::min(av_audio_fifo_size(waiting_.get()), whole));
    av_audio_fifo_read(waiting_.get(), reinterpret_cast<void**>(frame->extended_data),
                       frame->nb_samples);
    frame->pts = std::exchange(encoded_, encoded_ + frame->nb_samples);
    send(frame.get());
  }
  if (at_end) send(nullptr);
}

ffmpeg::Owner<AVFrame> SoundConverter::frame_for(int samples) const {
  ffmpeg::Owner<AVFrame> frame = ffmpeg::own(av_frame_alloc());
  frame->format = encoder_->sample_fmt;
  frame->sample_rate = encoder_->sample_rate;
  frame->nb_samples = samples;
  check_sound(av_channel_layout_copy(&frame->ch_layout, &encoder_->ch_layout));
  check_sound(av_frame_get_buffer(frame.get(), 0));
  return frame;
}

}  // namespace haarvest
