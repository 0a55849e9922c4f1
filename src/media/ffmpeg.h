#pragma once

// FFmpeg's headers, and owners for its objects.

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/audio_fifo.h>
#include <libavutil/pixdesc.h>
#include <libswresample/swresample.h>
#include <libswscale/swscale.h>
}

#include <algorithm>
#include <array>
#include <memory>
#include <new>
#include <optional>
#include <span>
#include <string>

namespace haarvest::ffmpeg {

struct Release {
  void operator()(AVPacket* packet) const { av_packet_free(&packet); }
  void operator()(AVFrame* frame) const { av_frame_free(&frame); }
  void operator()(AVCodecContext* codec) const { avcodec_free_context(&codec); }
  void operator()(AVFormatContext* input) const { avformat_close_input(&input); }
  void operator()(SwsContext* scaler) const { sws_freeContext(scaler); }
  void operator()(SwrContext* resampler) const { swr_free(&resampler); }
  void operator()(AVAudioFifo* queue) const { av_audio_fifo_free(queue); }
  void operator()(AVIOContext* stream) const {
    av_freep(static_cast<void*>(&stream->buffer));
    avio_context_free(&stream);
  }
};

template <typename Object>
using Owner = std::unique_ptr<Object, Release>;

/// Takes what an allocating function gave.
template <typename Object>
Owner<Object> own(Object* object) {
  if (object == nullptr) throw std::bad_alloc();
  return Owner<Object>(object);
}

inline std::string error_text(int code) {
  std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
  av_strerror(code, text.data(), text.size());
  return text.data();
}

/// What a stream states for all its frames. Empty if it does not.
inline std::span<const std::uint8_t> side_data(const AVStream& stream, AVPacketSideDataType type) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 100)
  const AVPacketSideData* data = av_packet_side_data_get(stream.codecpar->coded_side_data,
                                                         stream.codecpar->nb_coded_side_data, type);
  if (data == nullptr) return {};
  return {data->data, data->size};
#else
  std::size_t size = 0;
  const std::uint8_t* bytes = av_stream_get_side_data(&stream, type, &size);
  return {bytes, size};
#endif
}

inline void add_side_data(AVStream& stream, AVPacketSideDataType type,
                          std::span<const std::uint8_t> bytes) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 100)
  const AVPacketSideData* data =
      av_packet_side_data_new(&stream.codecpar->coded_side_data,
                              &stream.codecpar->nb_coded_side_data, type, bytes.size(), 0);
  std::uint8_t* room = data == nullptr ? nullptr : data->data;
#else
  std::uint8_t* room = av_stream_new_side_data(&stream, type, bytes.size());
#endif
  if (room == nullptr) throw std::bad_alloc();
  std::copy(bytes.begin(), bytes.end(), room);
}

/// Unset for a frame that is not interlaced.
inline std::optional<bool> has_top_field_first(const AVFrame& frame) {
#ifdef AV_FRAME_FLAG_INTERLACED
  if ((frame.flags & AV_FRAME_FLAG_INTERLACED) == 0) return std::nullopt;
  return (frame.flags & AV_FRAME_FLAG_TOP_FIELD_FIRST) != 0;
#else
  if (frame.interlaced_frame == 0) return std::nullopt;
  return frame.top_field_first != 0;
#endif
}

inline void set_interlaced(AVFrame& frame, bool top_field_first) {
#ifdef AV_FRAME_FLAG_INTERLACED
  frame.flags |= AV_FRAME_FLAG_INTERLACED | (top_field_first ? AV_FRAME_FLAG_TOP_FIELD_FIRST : 0);
#else
  frame.interlaced_frame = 1;
  frame.top_field_first = top_field_first ? 1 : 0;
#endif
}

/// Options by name, for the functions that open things.
class Settings {
 public:
  Settings() = default;
  Settings(const Settings&) = delete;
  Settings& operator=(const Settings&) = delete;
  ~Settings() { av_dict_free(&values_); }

  void set(const char* name, const char* value) { av_dict_set(&values_, name, value, 0); }
  AVDictionary** get() { return &values_; }

 private:
  AVDictionary* values_ = nullptr;
};

}  // namespace haarvest::ffmpeg
