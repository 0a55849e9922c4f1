#pragma once

#include "propose/channels/pyramid.h"

namespace haarvest::channels {

/// Fitted windows that overlap a stronger one by this percentage vote for its box. A vote weighs
/// kWindowReach less what its total lacks, and at least kLeastVote.
inline constexpr int kSameWindow = 50;
inline constexpr int kWindowReach = 2 * kSequenceUnit;
inline constexpr int kLeastVote = 8;

/// For each range, the fitted boxes of like windows, merged and best first. They lie inside the
/// picture, and each has its best window's total as its score. The ranges share one pyramid.
ProposalLists propose(const Octaves& picture, std::span<const LevelRange> ranges,
                      ScanCounts* counts = nullptr, double zoom = 1);

}  // namespace haarvest::channels
