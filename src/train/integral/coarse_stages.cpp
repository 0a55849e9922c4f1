#include "train/integral/coarse_stages.h"

namespace haarvest {

void end_coarse_stages_if_due(const CascadePlan& plan, TrainState& state) {
  // A closer look costs as much as some 700 coarse windows.
  constexpr double kMostPromising = 5e-4;
  // Stages that pass far fewer are too strict for an object between the coarse windows.
  constexpr double kLeastPromising = 5e-5;
  IntegralCascade& cascade = state.cascade;
  const double passing = state.mining.acceptance;
  if (!plan.for_opencv && cascade.coarse_stages == 0 && passing <= kMostPromising &&
      passing >= kLeastPromising)
    cascade.coarse_stages = static_cast<int>(cascade.stages.size());
}

}  // namespace haarvest
