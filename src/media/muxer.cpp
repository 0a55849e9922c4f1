#include "media/muxer.h"

#include <algorithm>
#include <cmath>

#include "base/errors.h"
#include "base/outputs.h"
#include "haarvest/video.h"

namespace haarvest {

namespace fs = std::filesystem;

namespace {

/// A transport stream has no comment, and gives its provider back with a programme.
constexpr std::array kMarkTags{"comment", "service_provider"};

std::string marks_in(const AVDictionary* tags) {
  std::string marks;
  for (const char* key : kMarkTags) {
    if (const AVDictionaryEntry* tag = av_dict_get(tags, key, nullptr, 0)) marks += tag->value;
  }
  return marks;
}

}  // namespace

std::optional<OutputKind> kind_of_video(const fs::path& file) {
  try {
    const Demuxer demuxer(VideoOrigin::named(fs::absolute(file)), nullptr);
    const AVFormatContext& video = demuxer.container();
    return kind_marked_in(marks_in(video.metadata) +
                          (video.nb_programs > 0 ? marks_in(video.programs[0]->metadata) : ""));
  } catch (const Error&) {
    return std::nullopt;
  }
}

void Muxer::Close::operator()(AVFormatContext* output) const {
  avio_closep(&output->pb);
  avformat_free_context(output);
}

Muxer::Muxer(const fs::path& file, OutputKind kind, std::size_t videos)
    : file_(file), pending_(file), unstarted_(videos) {
  av_log_set_level(AV_LOG_QUIET);
  const std::string name = fs::absolute(pending_.temporary()).string();
  const AVOutputFormat* format =
      av_guess_format(nullptr, ("video" + lower_extension(file)).c_str(), nullptr);
  AVFormatContext* output = nullptr;
  check(avformat_alloc_output_context2(&output, format, nullptr, name.c_str()));
  output_.reset(output);
  for (const char* key : kMarkTags) av_dict_set(&output->metadata, key, mark_of(kind).c_str(), 0);
  for (std::size_t i = 0; i < videos; ++i)
    new_stream()->disposition = i == 0 ? AV_DISPOSITION_DEFAULT : 0;
  check(avio_open(&output->pb, name.c_str(), AVIO_FLAG_WRITE));
}

AVStream* Muxer::new_stream() const {
  AVStream* stream = avformat_new_stream(output_.get(), nullptr);
  if (stream == nullptr) throw std::bad_alloc();
  return stream;
}

/// A format's list has codecs that it then refuses, so a header is written on trial.
bool Muxer::can_hold(const AVCodecParameters& sound) const {
  const AVOutputFormat* format = output_->oformat;
  if (std::string_view(format->name) == "mpegts") {  // It has no list, and takes anything.
    constexpr std::array kPlayed{AV_CODEC_ID_AAC, AV_CODEC_ID_AC3, AV_CODEC_ID_MP2,
                                 AV_CODEC_ID_MP3};
    return std::ranges::count(kPlayed, sound.codec_id) > 0;
  }
  if (avformat_query_codec(format, sound.codec_id, FF_COMPLIANCE_NORMAL) != 1) return false;
  AVFormatContext* made = nullptr;
  check(avformat_alloc_output_context2(&made, format, nullptr, nullptr));
  const std::unique_ptr<AVFormatContext, void (*)(AVFormatContext*)> trial(made,
                                                                           avformat_free_context);
  AVStream* stream = avformat_new_stream(made, nullptr);
  if (stream == nullptr) throw std::bad_alloc();
  check(avcodec_parameters_copy(stream->codecpar, &sound));
  stream->codecpar->codec_tag = 0;
  check(avio_open_dyn_buf(&made->pb));
  const bool holds = avformat_write_header(made, nullptr) >= 0;
  std::uint8_t* bytes = nullptr;
  avio_close_dyn_buf(std::exchange(made->pb, nullptr), &bytes);
  av_free(bytes);
  return holds;
}

std::vector<std::string> Muxer::add_sound(const fs::path& source, const Survey& survey) {
  const Demuxer& input = *located(
      source.string(), [&] { return &source_.emplace(VideoOrigin::named(source), nullptr); });
  const std::string_view format = output_->oformat->name;
  // AVI has no times for sound, so only its own is sure to stay in step.
  const bool loses_times = format == "avi" && format != input.container().iformat->name;
  const AVCodecID usual = format == "matroska" ? AV_CODEC_ID_FLAC
                          : format == "avi"    ? AV_CODEC_ID_PCM_S16LE
                                               : AV_CODEC_ID_AAC;
  std::vector<std::string> notes;
  for (const AVStream* from : input.streams()) {
    const AVCodecParameters& codec = *from->codecpar;
    // A transport stream may announce sound that it never has.
    if (codec.codec_type != AVMEDIA_TYPE_AUDIO || codec.codec_id == AV_CODEC_ID_NONE ||
        codec.sample_rate == 0)
      continue;
    Sound& sound = sounds_[from->index];
    AVStream* to = sound.stream = new_stream();
    if (loses_times || survey.edited_sounds.contains(from->index) || !can_hold(codec)) {
      located(source.string(),
              [&] { sound.converter.emplace(input, *from, usual, needs_global_header()); });
      check(avcodec_parameters_from_context(to->codecpar, &sound.converter.value().encoder()));
      to->time_base = sound.converter.value().encoder().time_base;
      notes.push_back(fmt::format("{}: its {} sound is encoded again, as {}", source.string(),
                                  avcodec_get_name(codec.codec_id), avcodec_get_name(usual)));
    } else {
      check(avcodec_parameters_copy(to->codecpar, &codec));
      to->codecpar->codec_tag = 0;
      to->time_base = from->time_base;
    }
    to->disposition = from->disposition;
    if (const AVDictionaryEntry* language = av_dict_get(from->metadata, "language", nullptr, 0))
      av_dict_set(&to->metadata, language->key, language->value, 0);
  }
  return notes;
}

bool Muxer::needs_global_header() const {
  return (output_->oformat->flags & AVFMT_GLOBALHEADER) != 0;
}

void Muxer::start(std::size_t video, const AVCodecContext& encoder, const FrameColours& colours) {
  AVStream& stream = *output_->streams[video];
  check(avcodec_parameters_from_context(stream.codecpar, &encoder));
  for (const auto& [type, bytes] : colours.brightness) ffmpeg::add_side_data(stream, type, bytes);
  stream.time_base = encoder.time_base;
  stream.avg_frame_rate = encoder.framerate;
  if (--unstarted_ > 0) return;
  check(avformat_write_header(output_.get(), nullptr));
  for (const auto& [packet, time_base] : std::exchange(early_, {}))
    write(packet->stream_index, *packet, time_base);
}

void Muxer::write(std::size_t video, AVPacket& packet, AVRational time_base) {
  packet.stream_index = static_cast<int>(video);
  if (unstarted_ > 0) {
    early_.emplace_back(ffmpeg::own(av_packet_clone(&packet)), time_base);
    return;
  }
  take_sound_until(static_cast<double>(packet.dts) * av_q2d(time_base));
  put(packet, time_base, *output_->streams[video]);
}

void Muxer::put(AVPacket& packet, AVRational time_base, const AVStream& stream) {
  av_packet_rescale_ts(&packet, time_base, stream.time_base);
  packet.stream_index = stream.index;
  packet.pos = -1;
  check(av_interleaved_write_frame(output_.get(), &packet));
}

void Muxer::convert(Sound& sound, const AVPacket* packet) {
  SoundConverter& converter = sound.converter.value();
  converter.convert(
      packet, [&](AVPacket& made) { put(made, converter.encoder().time_base, *sound.stream); });
}

void Muxer::take_sound_until(double seconds) {
  while (source_ && !sounds_.empty() && sound_seconds_ <= seconds) {
    const ffmpeg::Owner<AVPacket> packet = source_->read();
    if (!packet) return;
    const auto found = sounds_.find(packet->stream_index);
    if (found == sounds_.end()) continue;
    const AVStream& from = *source_->streams()[packet->stream_index];
    auto& [to, converter, last_stamp] = found->second;
    if (packet->pts != AV_NOPTS_VALUE) sound_seconds_ = source_->seconds(packet->pts, from);
    if (converter) convert(found->second, packet.get());
    if (converter || packet->pts == AV_NOPTS_VALUE) continue;
    // Stamps must rise, which those of a recording with a hiccup may not.
    const std::int64_t stamp = std::llround(sound_seconds_ / av_q2d(to->time_base));
    last_stamp = last_stamp ? std::max(stamp, *last_stamp + 1) : stamp;
    packet->pts = packet->dts = *last_stamp;
    packet->duration = av_rescale_q(packet->duration, from.time_base, to->time_base);
    put(*packet, to->time_base, *to);
  }
}

bool Muxer::finish() {
  constexpr int kLostAtSplices = 8;
  if (unstarted_ > 0) fail("{}: there was no frame to write", file_.string());
  take_sound_until(HUGE_VAL);
  int damaged = 0;
  for (auto& [index, sound] : sounds_) {
    if (!sound.converter) continue;
    convert(sound, nullptr);
    damaged += sound.converter.value().damaged_packets();
  }
  check(av_write_trailer(output_.get()));
  check(avio_closep(&output_->pb));
  pending_.commit();
  return damaged <= kLostAtSplices;
}

void Muxer::check(int status) const {
  if (status < 0) fail("{}: cannot write: {}", file_.string(), ffmpeg::error_text(status));
}

}  // namespace haarvest
