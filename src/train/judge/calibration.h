#pragma once

#include <span>

#include "model/branch.h"

namespace haarvest {

struct ScoredOutcome {
  double score = 0;  ///< A proposal's.
  bool right = false;
};

/// Platt's scaling: the slope and offset under which the outcomes are likeliest. With few of them,
/// or none on one side, they stay near the usual ones. The fewer `pictures` show the objects, the
/// lower is the greatest confidence.
Calibration calibrate(std::span<const ScoredOutcome> outcomes, int pictures);

}  // namespace haarvest
