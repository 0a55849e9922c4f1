#pragma once

#include <vector>

#include "train/integral/builders.h"

namespace haarvest {

/// The finished detector's scores on held-out data.
struct HeldOutScores {
  std::vector<double> objects;           ///< The best on each; 0 where there is no detection.
  std::vector<double> false_detections;  ///< On backgrounds of so many pixels:
  double background_pixels = 0;

  double recall_at(double threshold) const;
};

/// `acceptance` is the share of background windows that the cascade passes. Running out of time
/// cuts the backgrounds short.
HeldOutScores held_out_scores(const BuildContext& context, const Cascade& cascade,
                              double acceptance);

/// A threshold on the detections' score that keeps ordinary pictures clean. There must be objects.
float default_threshold(HeldOutScores scores);

/// Whether the cascade finds nearly as many held-out objects with its coarse stages as without.
bool coarse_search_keeps_objects(const BuildContext& context, IntegralCascade cascade,
                                 float threshold);

}  // namespace haarvest
