#pragma once

#include <vector>

#include "model/branch.h"
#include "train/corpus/corpus.h"

namespace haarvest::channels {

/// Puts classes of like shape and size together, and gives each group its window, its sizes and its
/// rule for crowded objects. It has no trees yet. With `turning`, objects may lie either way round.
std::vector<Branch> plan_branches(const Corpus& corpus, bool turning);

}  // namespace haarvest::channels
