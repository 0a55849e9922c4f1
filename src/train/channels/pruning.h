#pragma once

#include <cstdint>
#include <vector>

#include "train/channels/positive_windows.h"

namespace haarvest::channels {

/// A window's total at each checkpoint of a sequence.
using Trace = std::vector<int>;

/// Of at most `most` of the windows, evenly chosen.
std::vector<Trace> traces_of(const Trees& sequence, const std::vector<PositiveWindow>& windows,
                             std::size_t most);

/// Zhang and Viola's backward pruning: each threshold loses the share `loss` of the traces that end
/// at `last` or above, or of the best quarter if those are fewer.
std::vector<std::int16_t> prune(std::vector<Trace> traces, int last, double loss);

}  // namespace haarvest::channels
