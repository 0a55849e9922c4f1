#pragma once

#include "train/channels/branch_data.h"
#include "train/channels/recipe.h"

namespace haarvest::channels {

/// The proposer does better on its own pictures than on new ones, so it is loosened to fail as
/// often.
inline constexpr double kMiningSlack = 0.25;

/// The refiner of a branch whose proposer is trained. Its heads learn from what the proposer
/// finds, and from misplaced boxes on the objects.
TreeHeads train_refiner(const BranchData& data, const Branch& branch, const Recipe& recipe,
                        Random random, StepTimer& timer);

}  // namespace haarvest::channels
