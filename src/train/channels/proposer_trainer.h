#pragma once

#include "train/channels/branch_data.h"
#include "train/channels/recipe.h"

namespace haarvest::channels {

/// Gives the branch's proposer its sequence, thresholds and box head. The sequence is boosted
/// afresh in rounds, each with the negatives that the ones before it passed.
void train_proposer(const BranchData& data, const Recipe& recipe, Random random, StepTimer& timer,
                    Branch& branch);

}  // namespace haarvest::channels
