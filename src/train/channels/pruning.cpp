#include "train/channels/pruning.h"

#include <algorithm>

namespace haarvest::channels {

std::vector<Trace> traces_of(const Trees& sequence, const std::vector<PositiveWindow>& windows,
                             std::size_t most) {
  std::vector<Trace> traces;
  for (std::size_t i = 0; i < windows.size(); i += (windows.size() + most - 1) / most) {
    Trace& trace = traces.emplace_back();
    for (int done = 0, total = 0; done < sequence.size(); done += kTreesPerCheckpoint) {
      total += total_of(sequence, windows[i].values, done, done + kTreesPerCheckpoint);
      trace.push_back(total);
    }
  }
  return traces;
}

std::vector<std::int16_t> prune(std::vector<Trace> traces, int last, double loss) {
  std::stable_sort(traces.begin(), traces.end(),
                   [](const Trace& a, const Trace& b) { return a.back() > b.back(); });
  const auto passing = std::count_if(traces.begin(), traces.end(),
                                     [&](const Trace& trace) { return trace.back() >= last; });
  traces.resize(std::max<std::size_t>(passing, (traces.size() + 3) / 4));
  std::vector<std::int16_t> thresholds;
  std::vector<int> totals(traces.size());
  for (std::size_t checkpoint = 0; checkpoint < traces.front().size(); ++checkpoint) {
    for (std::size_t i = 0; i < traces.size(); ++i) totals[i] = traces[i][checkpoint];
    const auto at =
        totals.begin() + static_cast<std::ptrdiff_t>(loss * static_cast<double>(totals.size()));
    std::nth_element(totals.begin(), at, totals.end());
    thresholds.push_back(static_cast<std::int16_t>(*at));
  }
  return thresholds;
}

}  // namespace haarvest::channels
