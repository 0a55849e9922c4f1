#include "media/survey.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/bytes.h"
#include "base/errors.h"
#include "media/demuxer.h"

namespace haarvest {
namespace {

/// Encoders put so many samples in front of the sound, which are no part of the recording.
bool is_priming(std::int64_t samples, const AVCodecParameters& codec) {
  constexpr std::array<std::int64_t, 7> kUsual{0, 256, 481, 1024, 1105, 2048, 2112};
  return samples == codec.initial_padding || std::ranges::count(kUsual, samples) > 0;
}

/// Whether a player leaves out some of the recording in or before this packet of sound.
bool shows_edit(const AVPacket& packet, const AVStream& stream, bool has_begun) {
  std::size_t size = 0;
  const std::uint8_t* skip = av_packet_get_side_data(&packet, AV_PKT_DATA_SKIP_SAMPLES, &size);
  const auto skipped = static_cast<std::int64_t>(
      skip != nullptr && size >= 4 ? little_endian({reinterpret_cast<const char*>(skip), 4}) : 0);
  const bool is_discarded = (packet.flags & AV_PKT_FLAG_DISCARD) != 0;
  if (has_begun) return is_discarded || skipped > 0;
  const double early =
      -static_cast<double>(packet.pts) * av_q2d(stream.time_base) * stream.codecpar->sample_rate;
  return !is_priming(skipped, *stream.codecpar) || (is_discarded && early > 2112);
}

bool is_steady(std::vector<double> times, double rate) {
  std::ranges::sort(times);
  for (std::size_t i = 0; i < times.size(); ++i) {
    if (std::abs((times[i] - times[0]) * rate - static_cast<double>(i)) > 0.5) return false;
  }
  return true;
}

Survey survey_of(Demuxer& demuxer) {
  Survey found{.videos = {demuxer.video().index}};
  std::map<int, bool> has_begun;  // For each stream that has packets.
  std::map<int, std::vector<double>> times;
  while (const ffmpeg::Owner<AVPacket> packet = demuxer.read()) {
    const AVStream& stream = *demuxer.streams()[packet->stream_index];
    const bool is_shown = (packet->flags & AV_PKT_FLAG_DISCARD) == 0;
    bool& begun = has_begun[stream.index];
    if (stream.codecpar->codec_type == AVMEDIA_TYPE_AUDIO) {
      if (shows_edit(*packet, stream, begun)) found.edited_sounds.insert(stream.index);
    } else if (is_shown && packet->pts != AV_NOPTS_VALUE) {
      const double time = times[stream.index].emplace_back(demuxer.seconds(packet->pts, stream));
      if (stream.index == found.videos.front() &&
          (std::isinf(found.last_frame) || time > found.last_frame)) {
        found.last_frame = time;
        found.last_frame_length = static_cast<double>(packet->duration) * av_q2d(stream.time_base);
      }
    }
    begun |= is_shown;
  }
  for (const auto& [index, begun] : has_begun) {
    const AVStream& stream = *demuxer.streams()[index];
    const AVCodecParameters& codec = *stream.codecpar;
    const bool is_sound = codec.codec_type == AVMEDIA_TYPE_AUDIO;
    const bool is_video = codec.codec_type == AVMEDIA_TYPE_VIDEO &&
                          (stream.disposition & AV_DISPOSITION_ATTACHED_PIC) == 0;
    found.has_subtitles |= codec.codec_type == AVMEDIA_TYPE_SUBTITLE;
    found.starts_part_way |=
        is_sound && codec.codec_id != AV_CODEC_ID_NONE && codec.sample_rate == 0;
    if (is_sound && demuxer.has_restarted()) found.edited_sounds.insert(index);
    if (is_sound ? codec.codec_id == AV_CODEC_ID_NONE
                 : is_video && avcodec_find_decoder(codec.codec_id) == nullptr) {
      found.unknown.push_back(index);
    } else if (is_video) {
      if (index != found.videos.front()) found.videos.push_back(index);
      found.is_hdr |=
          codec.color_trc == AVCOL_TRC_SMPTE2084 || codec.color_trc == AVCOL_TRC_ARIB_STD_B67;
      found.has_steady_rate &= is_steady(times[index], demuxer.frames_per_second());
    }
  }
  return found;
}

}  // namespace

Survey survey(const std::filesystem::path& file) {
  return located(file.string(), [&] {
    Demuxer demuxer(VideoOrigin::named(file), nullptr);
    return survey_of(demuxer);
  });
}

}  // namespace haarvest
