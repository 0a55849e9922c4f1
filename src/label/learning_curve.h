#pragma once

#include <vector>

#include "dataset/store/sheet.h"

namespace haarvest::label {

/// Matches proposals, best first, to a picture's final boxes of the same class.
Trial trial_of(const std::vector<Box>& proposals, const std::vector<Box>& boxes, int order);

struct CurvePoint {
  int pictures = 0;  ///< Done so far.
  double precision = 0;
  double recall = 0;
};

/// Each point is over the last few trials up to it.
struct LearningCurve {
  std::vector<CurvePoint> points;
  bool has_levelled = false;  ///< The last stretch of pictures brought no gain over the one before.
};

LearningCurve learning_curve(const std::vector<Sheet>& sheets);

}  // namespace haarvest::label
