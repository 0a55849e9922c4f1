#pragma once

#include <span>

#include "model/branch.h"

namespace haarvest {

struct ScoredOutcome {
  double score = 0;  ///< A proposal's.
  bool right = false;
  std::array<double, 3> testimony{};  ///< With deep channels, what its score was blended from.
};

/// Platt's scaling: the slope and offset under which the outcomes are likeliest. With few of them,
/// or none on one side, they stay near the usual ones. The fewer `pictures` show the objects, the
/// lower is the greatest confidence.
Calibration calibrate(std::span<const ScoredOutcome> outcomes, int pictures);

/// The beliefs under which the outcomes are likeliest. With few of them they stay near the usual
/// ones.
Beliefs fit_beliefs(std::span<const ScoredOutcome> outcomes);

}  // namespace haarvest
