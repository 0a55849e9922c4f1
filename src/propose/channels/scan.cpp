#include "propose/channels/scan.h"

#include <algorithm>

#include "base/parallel.h"
#include "image/box_index.h"
#include "image/subpixels.h"

namespace haarvest::channels {
namespace {

struct Window {
  Rect box;  ///< Fitted.
  int total = 0;
};

struct BandResult {
  std::vector<std::vector<Window>> windows;  ///< For each range.
  ScanCounts counts;
};

BandResult scan_band(const Octaves& picture, const LevelBand& band,
                     std::span<const LevelRange> ranges) {
  thread_local BandScanner scanner;
  scanner.compute(picture, band);
  const Rect bounds = to_subpixels({0, 0, picture.size().width, picture.size().height});
  BandResult result{std::vector<std::vector<Window>>(ranges.size())};
  for (const std::size_t i : band.ranges) {
    const ChannelCascade& proposer = *ranges[i].cascade;
    for (const auto& [position, total, change] : scanner.scan(proposer)) {
      const Rect box =
          intersect(changed(band.box_of(proposer, position), change, kWindowBoxUnit), bounds);
      if (!box.empty()) result.windows[i].push_back({box, total});
    }
    result.counts += {scanner.windows, scanner.windows, scanner.trees_run};
  }
  return result;
}

std::vector<Proposal> merge_windows(std::vector<Window> windows) {
  if (windows.empty()) return {};
  const Rect first = windows.front().box;
  const int side = std::max({4 * first.width, 4 * first.height, 32 * kSubpixels});
  std::stable_sort(windows.begin(), windows.end(),
                   [](const Window& a, const Window& b) { return a.total > b.total; });
  const std::vector<std::size_t> leaders = leaders_of(
      boxes_of(windows), {side, side}, Contact::kCentre, [&](std::size_t leader, std::size_t i) {
        return overlaps_by(windows[leader].box, windows[i].box, kSameWindow);
      });
  std::vector<BoxVote> votes(windows.size());
  for (std::size_t i = 0; i < windows.size(); ++i) {
    const int behind = windows[leaders[i]].total - windows[i].total;
    votes[leaders[i]].add(windows[i].box, std::max(kWindowReach - behind, kLeastVote));
  }
  std::vector<Proposal> merged;
  for (std::size_t i = 0; i < windows.size(); ++i) {
    if (leaders[i] == i)
      merged.push_back({votes[i].mean(), 1.0 * windows[i].total, votes[i].count()});
  }
  return merged;
}

}  // namespace

ProposalLists propose(const Octaves& picture, std::span<const LevelRange> ranges,
                      ScanCounts* counts, double zoom) {
  const std::vector<LevelBand> bands = plan_bands(picture.size(), ranges, zoom);
  std::vector<BandResult> results(bands.size());
  parallel_for(bands.size(),
               [&](std::size_t i) { results[i] = scan_band(picture, bands[i], ranges); });
  ProposalLists proposals;
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    std::vector<Window> windows;
    for (const BandResult& result : results)
      windows.insert(windows.end(), result.windows[i].begin(), result.windows[i].end());
    proposals.push_back(merge_windows(std::move(windows)));
  }
  for (const BandResult& result : results) {
    if (counts != nullptr) *counts += result.counts;
  }
  return proposals;
}

}  // namespace haarvest::channels
