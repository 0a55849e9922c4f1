#include "media/steady_clock.h"

#include <algorithm>
#include <utility>

namespace haarvest {
namespace {

// In seconds.
constexpr double kLeastRestart = 0.1;
constexpr double kLeastLeap = 10;

}  // namespace

void SteadyClock::adjust(AVPacket& packet, const AVStream& stream, bool may_leap) {
  const AVMediaType type = stream.codecpar->codec_type;
  const bool is_ordered = packet.dts != AV_NOPTS_VALUE;
  const std::int64_t stamp = is_ordered ? packet.dts : packet.pts;
  if (stamp == AV_NOPTS_VALUE || (type != AVMEDIA_TYPE_VIDEO && type != AVMEDIA_TYPE_AUDIO)) return;
  const double tick = av_q2d(stream.time_base);
  const double own = static_cast<double>(stamp) * tick;
  const auto [place, is_first] = tracks_.try_emplace(stream.index, Track{offsets_.size() - 1, own});
  Track& track = place->second;
  if (is_ordered && !std::exchange(track.is_ordered, true)) track.last = own;
  if ((packet.flags & AV_PKT_FLAG_DISCARD) == 0 && is_ordered == track.is_ordered) {
    const bool restarts = own < track.last - (!is_ordered ? kLeastLeap
                                              : may_leap  ? kLeastRestart
                                                          : 1);
    const bool leaps = may_leap && !is_first &&
                       own + offsets_[track.stretch] > end_ + std::max(kLeastLeap, 2 * track.step);
    if (restarts || leaps) {
      // The first stream to meet it settles where the next stretch goes.
      if (track.stretch + 1 == offsets_.size() ||
          std::abs(own + offsets_.back() - end_) > kLeastLeap)
        offsets_.push_back(end_ - own);
      track.stretch = offsets_.size() - 1;
    }
    const double length = packet.duration > 0 ? static_cast<double>(packet.duration) * tick
                                              : std::clamp(track.step, 0.0, 1.0);
    track.step = std::max(own - std::exchange(track.last, own), length);
    end_ = std::max(end_, own + offsets_[track.stretch] + length);
  }
  const std::int64_t shift = std::llround(offsets_[track.stretch] / tick);
  for (std::int64_t* time : {&packet.dts, &packet.pts})
    *time += *time == AV_NOPTS_VALUE ? 0 : shift;
}

}  // namespace haarvest
