#pragma once

#include <vector>

#include "propose/proposal.h"

namespace haarvest {

/// An accepted window in the picture's coordinates.
struct Vote {
  Rect box;
  double strength = 0;
  /// The share of the search that the window stands for: 1 at step 1 and scale factor 1.1.
  double coverage = 1;
};

/// Gathers windows round the strongest ones, then drops boxes that mostly lie in a better box.
/// The result is ordered by score, and not clipped. `extent` is the cascade's, and may be empty.
std::vector<Proposal> merge_votes(std::vector<Vote> votes, Size window = {}, Size extent = {});

}  // namespace haarvest
