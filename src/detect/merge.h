#pragma once

#include <span>

#include "propose/proposal.h"

namespace haarvest {

/// Of proposals that overlap by the percentage `suppression`, keeps the best, with the edges that
/// those near it vote for. Their scores are log odds.
std::vector<Proposal> merge(std::vector<Proposal> proposals, int suppression);

/// Keeps one of the boxes that several angles or models gave for an object, best first. Its angle
/// becomes the mean, by score, of the nearby angles at which its model saw the object.
/// Boxes whose classes have different names are always different objects.
std::vector<Detection> merge_views(std::vector<Detection> found, std::span<const Cascade> models);

}  // namespace haarvest
