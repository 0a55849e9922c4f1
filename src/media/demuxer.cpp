#include "media/demuxer.h"

extern "C" {
#include <libavdevice/avdevice.h>
#include <libavutil/opt.h>
}

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/addresses.h"
#include "base/errors.h"
#include "base/text.h"

namespace haarvest {
namespace {

using Kind = VideoOrigin::Kind;

/// A connection that is silent for this long is lost.
constexpr double kMostSilentSeconds = 10;

void choose_settings(Kind kind, ffmpeg::Settings& settings) {
  // A playlist may name other sources: a file's must be files, and an address's must not.
  settings.set("protocol_whitelist",
               kind == Kind::kNetwork ? "http,https,httpproxy,tcp,tls,rtp,udp,crypto" : "file");
  if (kind != Kind::kFile) settings.set("analyzeduration", "1000000");  // In microseconds.
  if (kind != Kind::kNetwork) return;
  settings.set("rtsp_flags", "prefer_tcp");
  settings.set("tls_verify", "1");
  settings.set("reconnect", "1");  // A download of known length goes on from where it broke.
  settings.set("reconnect_delay_max", "4");
  // Between a playlist's segments nothing is due, so each of its connections is timed by itself,
  // and it is lost when it has stayed the same for some segments' time.
  settings.set("rw_timeout", std::to_string(std::lround(kMostSilentSeconds * 1e6)).c_str());
  settings.set("m3u8_hold_counters", "20");
}

/// FFmpeg fetches DASH segments with settings of its own, under which no certificate is checked.
/// Reads on in `source` only if it is such a manifest.
std::optional<bool> leads_to_unchecked_https(AVIOContext& source, const char* address) {
  const AVInputFormat* format = nullptr;
  constexpr unsigned kProbedBytes = 2048;
  if (av_probe_input_buffer2(&source, &format, address, nullptr, 0, kProbedBytes) < 0 ||
      std::string_view(format->name) != "dash")
    return std::nullopt;
  std::uint8_t* location = nullptr;  // After any redirection.
  av_opt_get(&source, "location", AV_OPT_SEARCH_CHILDREN, &location);
  const bool is_secure =
      scheme_of(location != nullptr ? reinterpret_cast<char*>(location) : address) == "https";
  av_free(location);
  std::string text(std::size_t{8} << 20U, '\0');
  text.resize(std::max(avio_read(&source, reinterpret_cast<std::uint8_t*>(text.data()),
                                 static_cast<int>(text.size())),
                       0));
  return is_secure || lower_case(text).find("https:") != std::string::npos;
}

}  // namespace

VideoOrigin VideoOrigin::named(const std::filesystem::path& source) {
  const std::string name = source.string();
  if (name == "-") return {Kind::kPipe, "", "standard input"};
  const std::string scheme = scheme_of(name);
  if (scheme.empty()) return {Kind::kFile, std::filesystem::absolute(source).string(), name};
  if (scheme != "rtsp" && scheme != "rtsps" && scheme != "http" && scheme != "https") {
    fail("{}: only rtsp, rtsps, http and https addresses are read; pipe others through ffmpeg",
         without_secrets(name));
  }
  if (scheme == "rtsps" && without_secrets(name) != name) {
    fail(
        "{}: FFmpeg does not check the certificate of an rtsps camera, so anyone between could "
        "take its password; if you trust the network, pipe it through ffmpeg",
        without_secrets(name));
  }
  return {Kind::kNetwork, scheme + name.substr(scheme.size()), without_secrets(name)};
}

VideoOrigin VideoOrigin::camera(int number) {
  require_range("the camera number", number, 0, 99);
  return {Kind::kCamera, fmt::format("/dev/video{}", number), fmt::format("camera {}", number)};
}

Demuxer::Demuxer(const VideoOrigin& origin, std::function<bool()> cancelled,
                 std::optional<int> stream)
    : kind_(origin.kind), cancelled_(std::move(cancelled)) {
  av_log_set_level(AV_LOG_QUIET);
  open(origin);
  waiting_.lap();
  avformat_find_stream_info(input_.get(), nullptr);  // What it does not learn, decoding may.
  const int index =
      av_find_best_stream(input_.get(), AVMEDIA_TYPE_VIDEO, stream.value_or(-1), -1, nullptr, 0);
  if (index < 0) fail("{}", loss_.empty() ? kNoFrame : loss_);
  video_ = input_->streams[index];
  for (const AVRational stated : {video_->r_frame_rate, video_->avg_frame_rate}) {
    if (av_q2d(stated) >= 0.01 && av_q2d(stated) <= 1000) frames_per_second_ = av_q2d(stated);
  }
}

void Demuxer::open(const VideoOrigin& origin) {
  if (kind_ == Kind::kFile && access(origin.address.c_str(), R_OK) != 0)
    fail("cannot open: {}", std::generic_category().message(errno));
  if (kind_ == Kind::kPipe && isatty(STDIN_FILENO) != 0)
    fail("is a terminal; pipe a video into it");
  const AVInputFormat* format = nullptr;
  if (kind_ == Kind::kCamera) {
    avdevice_register_all();
    format = av_find_input_format("video4linux2");
  }
  ffmpeg::Owner<AVFormatContext> fresh = ffmpeg::own(avformat_alloc_context());
  fresh->interrupt_callback = {must_stop, this};
  fresh->opaque = this;
  if (kind_ != Kind::kPipe) usual_open_ = std::exchange(fresh->io_open, open_part);
  if (kind_ == Kind::kPipe) {
    constexpr int kBufferBytes = 1 << 16;
    pipe_ = ffmpeg::own(avio_alloc_context(static_cast<std::uint8_t*>(av_malloc(kBufferBytes)),
                                           kBufferBytes, 0, this, read_standard_input, nullptr,
                                           nullptr));
    fresh->pb = pipe_.get();
  }
  ffmpeg::Settings settings;
  choose_settings(kind_, settings);
  AVFormatContext* opened = fresh.release();  // A failure frees it.
  const int status = avformat_open_input(&opened, origin.address.c_str(), format, settings.get());
  input_.reset(opened);
  if (status >= 0) return;
  if (kind_ == Kind::kCamera)
    fail(
        "there is none, or it is in use or not permitted; cameras count from 0, as /dev/video* do");
  if (!loss_.empty()) fail("{}", loss_);
  if (kind_ != Kind::kNetwork || status == AVERROR_INVALIDDATA) fail("{}", kNoFrame);
  fail("cannot open: {}", status == AVERROR_EXIT ? "no answer" : ffmpeg::error_text(status));
}

/// FFmpeg passes few settings on to the connections that a playlist leads to, and passes over a
/// segment that it cannot get.
int Demuxer::open_part(AVFormatContext* input, AVIOContext** part, const char* address, int flags,
                       AVDictionary** settings) {
  Demuxer& self = *static_cast<Demuxer*>(input->opaque);
  const auto connect = [&] {
    ffmpeg::Settings own;
    if (settings != nullptr) av_dict_copy(own.get(), *settings, 0);
    own.set("tls_verify", "1");
    return self.usual_open_(input, part, address, flags, own.get());
  };
  const int status = connect();
  if (self.parts_++ > 0) {
    const std::string_view path =
        std::string_view(address).substr(0, std::string_view(address).find('?'));
    if (status < 0 && status != AVERROR_EXIT && !path.ends_with(".m3u8"))
      self.loss_ = fmt::format("cannot open its part {}: {}", without_secrets(address),
                               ffmpeg::error_text(status));
    return status;
  }
  const std::optional<bool> is_unchecked = status < 0 || self.kind_ != Kind::kNetwork
                                               ? std::nullopt
                                               : leads_to_unchecked_https(**part, address);
  if (!is_unchecked) return status;
  avio_closep(part);
  av_opt_set(input, "protocol_whitelist", "http,httpproxy,tcp,crypto", 0);  // For redirections.
  if (!*is_unchecked) return connect();
  self.loss_ =
      "is DASH over https, whose certificates FFmpeg does not check; use the stream's HLS address, "
      "or pipe it through a player that does";
  return AVERROR(EPERM);
}

int Demuxer::must_stop(void* self) {
  const Demuxer& demuxer = *static_cast<const Demuxer*>(self);
  const bool silent = demuxer.kind_ == Kind::kNetwork &&
                      !(demuxer.input_ && demuxer.is_segmented()) &&
                      demuxer.waiting_.seconds() > kMostSilentSeconds;
  return silent || (demuxer.cancelled_ && demuxer.cancelled_()) ? 1 : 0;
}

/// FFmpeg's own reader of pipes cannot be stopped while it waits.
int Demuxer::read_standard_input(void* self, std::uint8_t* bytes, int size) {
  pollfd input{STDIN_FILENO, POLLIN};
  while (poll(&input, 1, 100) <= 0) {
    if (must_stop(self) != 0) return AVERROR_EXIT;
  }
  const auto count = static_cast<int>(::read(STDIN_FILENO, bytes, size));
  return count > 0 ? count : AVERROR_EOF;
}

ffmpeg::Owner<AVPacket> Demuxer::read() {
  if (read_ahead_.empty()) return read_new();
  ffmpeg::Owner<AVPacket> packet = std::move(read_ahead_.front());
  read_ahead_.pop_front();
  return packet;
}

ffmpeg::Owner<AVPacket> Demuxer::read_new() {
  constexpr int kMostBadPackets = 100;
  ffmpeg::Owner<AVPacket> packet = ffmpeg::own(av_packet_alloc());
  waiting_.lap();
  int status = av_read_frame(input_.get(), packet.get());
  // Good packets may follow a damaged one.
  for (int i = 0;
       i < kMostBadPackets && (status == AVERROR_INVALIDDATA || status == AVERROR(EAGAIN)); ++i)
    status = av_read_frame(input_.get(), packet.get());
  if (status < 0) {
    note_end(status);
    return nullptr;
  }
  const std::string_view format = input_->iformat->name;
  // In a transport stream the flag also marks where two recordings were joined.
  if ((packet->flags & AV_PKT_FLAG_CORRUPT) != 0 && format != "mpegts" && !is_segmented())
    loss_ = "it is cut off or damaged";
  clock_.adjust(*packet, *input_->streams[packet->stream_index],
                (input_->iformat->flags & AVFMT_TS_DISCONT) != 0);
  if (is_segmented() && packet->stream_index == video_->index) note_hole(*packet);
  const std::int64_t stamp = packet->pts != AV_NOPTS_VALUE ? packet->pts : packet->dts;
  if (stamp != AV_NOPTS_VALUE) {
    const AVStream& stream = *input_->streams[packet->stream_index];
    seconds_read_ = std::max(seconds_read_, seconds(stamp + packet->duration, stream));
  }
  return packet;
}

/// FFmpeg goes on to the next segment in silence. A hole in a steady rate shows that.
void Demuxer::note_hole(const AVPacket& packet) {
  if (packet.dts == AV_NOPTS_VALUE) return;
  const double now = seconds(packet.dts, *video_);
  const double frames =
      (now - std::exchange(last_frame_seconds_, now).value_or(now)) * frames_per_second_;
  if (is_steady_ && frames > 3.5 && !has_restarted()) loss_ = "a part of it is missing";
  is_steady_ &= frames < 1.5;
}

void Demuxer::note_end(int status) {
  AVIOContext* bytes = input_->pb;
  if (bytes != nullptr && bytes->error < 0 && bytes->error != AVERROR_EOF) status = bytes->error;
  if (status != AVERROR_EOF) {
    loss_ = kind_ == Kind::kNetwork ? "the download broke off" : "it is cut off or damaged";
    return;
  }
  // A transport stream states no length, but has only whole packets.
  if (bytes == nullptr || kind_ == Kind::kPipe ||
      std::string_view(input_->iformat->name) != "mpegts")
    return;
  const std::int64_t size = avio_size(bytes);
  std::int64_t packet_bytes = 0;
  av_opt_get_int(input_->priv_data, "ts_packetsize", 0, &packet_bytes);
  if (size > 0 && packet_bytes > 0 && size % packet_bytes != 0) loss_ = "it is cut off";
}

double Demuxer::seconds(std::int64_t stamp, const AVStream& stream) const {
  const std::int64_t start = input_->start_time == AV_NOPTS_VALUE ? 0 : input_->start_time;
  return static_cast<double>(stamp) * av_q2d(stream.time_base) -
         static_cast<double>(start) / AV_TIME_BASE;
}

std::optional<double> Demuxer::stated_seconds() const {
  const std::string_view format = input_->iformat->name;
  if (has_restarted()) return std::nullopt;
  // FFmpeg shortens the duration of an AVI file that is cut off, but not its count of frames.
  if (format == "avi" && video_->nb_frames > 0 && kind_ != Kind::kPipe)
    return static_cast<double>(video_->nb_frames) * av_q2d(video_->time_base);
  if (input_->duration <= 0 || input_->duration_estimation_method == AVFMT_DURATION_FROM_BITRATE)
    return std::nullopt;
  // These formats may count it from 0, and not from the first packet.
  const bool counts_from_zero =
      is_among(format.substr(0, format.find(',')), {"matroska", "mov", "asf", "flv", "nut"}) &&
      input_->start_time > 0 && input_->start_time < input_->duration;
  const std::int64_t start = counts_from_zero ? input_->start_time : 0;
  return static_cast<double>(input_->duration - start) / AV_TIME_BASE;
}

bool Demuxer::has_clock() const {
  const std::string_view format = input_->iformat->name;
  return (input_->iformat->flags & AVFMT_NOTIMESTAMPS) == 0 && !format.ends_with("_pipe") &&
         format != "mpjpeg";
}

bool Demuxer::is_endless() const {
  if (kind_ != Kind::kNetwork || stated_seconds()) return false;
  return is_segmented() || input_->pb == nullptr || avio_size(input_->pb) <= 0;
}

bool Demuxer::is_segmented() const {
  const std::string_view format = input_->iformat->name;
  return format == "hls" || format == "dash";
}

bool Demuxer::arrives_in_real_time() {
  constexpr double kBacklogSeconds = 0.25;  // What comes at once had been waiting for us.
  constexpr double kMostRate = 125;
  constexpr std::int64_t kMostBytes = std::int64_t{256} << 20U;
  const Stopwatch watch;
  std::vector<double> arrivals;
  std::int64_t bytes = 0;
  for (int frames = 0; watch.seconds() < 1 + kBacklogSeconds;) {
    ffmpeg::Owner<AVPacket> packet = read_new();
    if (!packet) return false;
    bytes += packet->size;
    if (packet->stream_index == video_->index) {
      ++frames;
      if (watch.seconds() > kBacklogSeconds) arrivals.push_back(watch.seconds());
    }
    read_ahead_.push_back(std::move(packet));
    if (frames > 4 * kMostRate || bytes > kMostBytes) return false;
  }
  if (arrivals.size() < 2) return false;
  const double rate =
      static_cast<double>(arrivals.size() - 1) / (arrivals.back() - arrivals.front());
  return has_clock() ? std::abs(rate / frames_per_second_ - 1) < 0.25 : rate < kMostRate;
}

}  // namespace haarvest
