#pragma once

#include <span>

#include "channels/trees.h"
#include "propose/proposal.h"

namespace haarvest {

/// A box that overlaps a better one by this percentage has a say in where that lies, which falls to
/// nothing at so much lower a score.
inline constexpr int kVoting = 55;
inline constexpr int kVotingReach = 4 * channels::kLogOddsUnit;
/// Of two boxes with this percentage of the smaller in common, the worse is often a part of an
/// object or a clump of them. It is doubted but not dropped, since objects do stand in front of
/// each other.
inline constexpr int kNested = 70;
inline constexpr int kNestedDoubt = 2 * channels::kLogOddsUnit;

/// Of proposals that overlap by the percentage `suppression`, keeps the best, with the edges that
/// those near it vote for. Their scores are log odds.
std::vector<Proposal> merge(std::vector<Proposal> proposals, int suppression);

/// The same without votes or doubts, so that no proposal depends on a worse one.
std::vector<Proposal> suppress(std::vector<Proposal> proposals, int suppression);

inline bool is_better(const Proposal& a, const Proposal& b) { return a.score > b.score; }

/// Keeps one of the boxes that several angles or models gave for an object, best first. Its angle
/// becomes the mean, by score, of the nearby angles at which its model saw the object.
/// Boxes whose classes have different names are always different objects.
std::vector<Detection> merge_views(std::vector<Detection> found, std::span<const Cascade> models);

}  // namespace haarvest
