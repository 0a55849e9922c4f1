#pragma once

#include "train/integral/builders.h"

namespace haarvest {

/// Gives the result's model its default threshold, and measures it. If Interrupted leaves it, the
/// result has what was done by then. `acceptance` is the share of background windows that pass.
void assess(const BuildContext& context, const Corpus& corpus, double acceptance,
            TrainResult& result);

/// Whether so many background windows pass that no threshold can keep photographs clean.
bool passes_too_many(const CascadePlan& plan, double acceptance);

}  // namespace haarvest
