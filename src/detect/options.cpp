#include "detect/options.h"

namespace haarvest {

OptionList describe(DetectOptions& o) {
  constexpr double kFarthest = 1e8;  // Sums of a few coordinates stay within an int.
  OptionList list;
  list.group("Scan");
  list.add("min-score", "min_score", o.min_score,
           "The least score to report; 0 gives every candidate")
      .automatic("the model's")
      .common();
  list.add("min-size", "min_size", o.min_size, "The smallest box")
      .range(0, INT32_MAX)
      .automatic("the model's")
      .common();
  list.add("max-size", "max_size", o.max_size, "The largest box")
      .range(0, INT32_MAX)
      .automatic("any")
      .common();
  list.add("scale-factor", "scale_factor", o.scale_factor,
           "Haar, LBP: the ratio between neighbouring box sizes")
      .range(1.001, 1000);
  list.add("step", "step", o.step, "Haar, LBP: the distance between windows, 1 or 2")
      .range(1, 2)
      .automatic("2 for small boxes, 1 for large");
  list.add("overhang", "overhang", o.overhang,
           "Haar, LBP: the share of a box that may lie outside the picture")
      .range(0, 0.5);
  list.add("angles", "angles", o.angles, "Turns of the object to search for, in degrees clockwise")
      .range(-360, 360)
      .automatic("upright");
  list.add("equalize", "equalize", o.equalize, "Equalise the contrast first, for dim pictures");
  list.add("region", "region", o.region, "Search only this part")
      .range(-kFarthest, kFarthest)
      .automatic("all");
  add_threads(list, o.threads);
  return list;
}

}  // namespace haarvest
