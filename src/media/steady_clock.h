#pragma once

#include <cmath>
#include <map>
#include <vector>

#include "media/ffmpeg.h"

namespace haarvest {

/// Where a source's clock starts again or leaps, as between joined recordings, this lets time go on
/// as a player does. All streams are moved alike, and so stay in step.
class SteadyClock {
 public:
  /// Takes every packet in order. Leaps forwards count only in a format that `may_leap`.
  void adjust(AVPacket& packet, const AVStream& stream, bool may_leap);
  bool has_restarted() const { return offsets_.size() > 1; }

 private:
  struct Track {
    std::size_t stretch = 0;
    double last = 0;  ///< On the source's own clock.
    double step = 0;
    bool is_ordered = false;  ///< It has times for decoding, which never go back.
  };

  std::vector<double> offsets_{0};  ///< For each stretch between restarts.
  std::map<int, Track> tracks_;
  double end_ = -HUGE_VAL;  ///< Of all that has been adjusted.
};

}  // namespace haarvest
