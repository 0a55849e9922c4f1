#include "train/channels/window_miner.h"

#include <algorithm>
#include <cmath>

namespace haarvest::channels {
namespace {

/// A window that overlaps an object less than this is a miss, and so a negative.
constexpr double kNearMiss = 0.35;
/// Windows are drawn in proportion to the exponential of this times their total. Leaning harder
/// gives worse sequences: the very hardest windows are often objects that have no box.
constexpr double kLeaning = 0.3;
/// For each window that a view may give, so many of a band's hits are looked at.
constexpr std::size_t kLookedAt = 50;
/// Busy pictures do give more false detections, but must not crowd out the rest.
constexpr std::size_t kMostFairShares = 3;

bool by_priority(const MinedWindow& a, const MinedWindow& b) { return a.priority > b.priority; }

/// The box of the window's shape that has an object's centre and area.
Rect window_box_on(const Rect& object, Size cells) {
  const double cell =
      std::sqrt(static_cast<double>(object.area()) / static_cast<double>(cells.area()));
  const auto width = static_cast<int>(std::lround(cell * cells.width));
  const auto height = static_cast<int>(std::lround(cell * cells.height));
  return {object.x + (object.width - width) / 2, object.y + (object.height - height) / 2, width,
          height};
}

bool is_negative(const BranchData& data, std::size_t picture, const Rect& box, Size cells) {
  const std::span<const Instance> instances = data.instances_in(picture);
  return data.may_be_background(picture, box) &&
         std::none_of(instances.begin(), instances.end(), [&](const Instance& instance) {
           return !intersect(box, instance.box).empty() &&
                  std::max(overlap(box, instance.box),
                           overlap(box, window_box_on(instance.box, cells))) >= kNearMiss;
         });
}

MinedWindows mine_view(const BranchData& data, const View& view, const LevelRange& range,
                       bool held_out, std::size_t quota, Random random) {
  thread_local BandScanner scanner;
  const ChannelCascade& proposer = *range.cascade;
  MinedWindows mined;
  std::vector<MinedWindow>& heap = mined.windows;
  for (const LevelBand& band : plan_bands(view.pixels->size(), {&range, 1}, view.zoom)) {
    scanner.compute(*view.pixels, band);
    const std::span<const WindowHit> hits = scanner.scan(proposer);
    // Where hits are plenty, a few are looked at. That also gives coarse levels their say.
    const std::size_t stride = held_out ? 1 : hits.size() / (kLookedAt * quota) + 1;
    for (std::size_t i = random.below(stride); i < hits.size(); i += stride) {
      const auto [position, total, change] = hits[i];
      // Adding Gumbel noise draws in proportion to the exponential of the total.
      const double priority =
          held_out ? total
                   : total * kLeaning / kSequenceUnit -
                         std::log(-std::log(static_cast<float>(random.unit()) + 1e-9F));
      if (heap.size() == quota && priority <= heap.front().priority) continue;
      if (!is_negative(data, view.picture, data.in_picture(view, band.box_of(proposer, position)),
                       proposer.object))
        continue;
      if (heap.size() == quota) {
        std::pop_heap(heap.begin(), heap.end(), by_priority);
      } else {
        heap.emplace_back();
      }
      MinedWindow& window = heap.back();
      window.priority = priority;
      window.total = total;
      if (!held_out) {
        window.values.resize(value_count(proposer.window()));
        scanner.planes().copy_window(position, proposer.window(), window.values);
      }
      std::push_heap(heap.begin(), heap.end(), by_priority);
    }
  }
  return mined;
}

}  // namespace

MinedWindows mine_windows(const BranchData& data, const LevelRange& range, const MiningOrder& order,
                          Random random, StepTimer& timer) {
  const std::size_t quota = kMostFairShares * order.wanted / order.views + 1;
  std::vector<MinedWindows> parts(order.views);
  MinedWindows all;
  all.views = data.for_each_view(
      order.held_out, order.views, random.fork(0), timer, [&](std::size_t i, const View& view) {
        parts[i] = mine_view(data, view, range, order.held_out, quota, random.fork(i + 1));
      });
  for (MinedWindows& part : parts) {
    std::move(part.windows.begin(), part.windows.end(), std::back_inserter(all.windows));
  }
  std::stable_sort(all.windows.begin(), all.windows.end(), by_priority);
  all.windows.resize(std::min(all.windows.size(), order.wanted));
  return all;
}

}  // namespace haarvest::channels
