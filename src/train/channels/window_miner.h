#pragma once

#include <vector>

#include "propose/channels/pyramid.h"
#include "train/channels/branch_data.h"

namespace haarvest::channels {

struct MinedWindow {
  double priority = 0;
  int total = 0;
  std::vector<std::int8_t> values;
};

struct MiningOrder {
  bool held_out = false;
  std::size_t views = 0;
  std::size_t wanted = 0;
};

struct MinedWindows {
  std::vector<MinedWindow> windows;  ///< Highest priority first.
  std::size_t views = 0;
};

/// Background windows that the proposer passes, found by the detector's own scan. Those to learn
/// from are drawn with a leaning to high totals; held-out ones are simply the highest.
MinedWindows mine_windows(const BranchData& data, const LevelRange& range, const MiningOrder& order,
                          Random random, StepTimer& timer);

}  // namespace haarvest::channels
