#pragma once

#include "propose/deep/proposer.h"
#include "train/channels/branch_data.h"
#include "train/deep/plan.h"

namespace haarvest::deep {

/// `data` has all the classes, in order.
DeepProposer train_proposer(const channels::BranchData& data, const Network& backbone,
                            const ProposerPlan& plan, Random random, channels::StepTimer& timer);

}  // namespace haarvest::deep
