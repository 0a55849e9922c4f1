#pragma once

#include "propose/channels/pyramid.h"

namespace haarvest::channels {

/// For each range, the fitted boxes of like windows, merged and best first. They lie inside the
/// picture, and each has its best window's total as its score. The ranges share one pyramid.
ProposalLists propose(const Octaves& picture, std::span<const LevelRange> ranges,
                      ScanCounts* counts = nullptr, double zoom = 1);

}  // namespace haarvest::channels
