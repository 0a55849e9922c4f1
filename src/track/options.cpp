#include "track/options.h"

namespace haarvest {

OptionList describe(TrackOptions& o) {
  OptionList list;
  list.group("Tracking");
  list.add("interval", "interval", o.interval, "Frames from one whole search to the next")
      .range(1, 1000000)
      .automatic("as the motion needs");
  list.add("patience-seconds", "patience_seconds", o.patience_seconds,
           "The longest that an object is followed without being detected")
      .range(0, 1000000);
  list.add("patience", "patience", o.patience, "The same limit, in frames")
      .range(0, INT32_MAX)
      .automatic("by the seconds");
  list.add("confirmations", "confirmations", o.confirmations,
           "Frames in a row in which a new object must be detected before it is reported")
      .range(1, 1000000)
      .automatic("fewer for high scores");
  list.add("fps", "frames_per_second", o.frames_per_second,
           "Frames a second, for a folder, or a video whose times are missing or wrong")
      .range(0.001, 100000);
  return list;
}

}  // namespace haarvest
