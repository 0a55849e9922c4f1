#pragma once

#include "refine/deep_refiner.h"
#include "train/channels/examples.h"
#include "train/deep/plan.h"

namespace haarvest::deep {

/// `data` has all the classes, in order. It learns from the mistakes of the branches' proposers,
/// and of the deep one if `heads` has it.
DeepRefiner train_refiner(const channels::BranchData& data, const std::vector<Branch>& branches,
                          const DeepChannels& heads, const RefinerPlan& plan, Random random,
                          channels::StepTimer& timer);

}  // namespace haarvest::deep
