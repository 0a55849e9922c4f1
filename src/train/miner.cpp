#include "train/miner.h"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "base/errors.h"
#include "base/parallel.h"

namespace haarvest {
namespace {

constexpr double kWindowsPerPixel = 2.2;
constexpr double kMostPasses = 18;
constexpr double kLeastBudget = 2e8;
constexpr double kMostBudget = 8e9;
/// A view costs at least this many windows, so that tiny pictures too use up the budget.
constexpr std::uint64_t kLeastViewCost = 2000;
constexpr std::size_t kViewsForVariety = 400;
constexpr std::size_t kMostBatchViews = 48;
constexpr int kSampledBandRows = 8;

std::uint64_t budget_for(const Backgrounds& backgrounds, double effort) {
  const double windows = kMostPasses * kWindowsPerPixel * static_cast<double>(backgrounds.pixels());
  return static_cast<std::uint64_t>(
      effort * std::clamp(windows, std::min(kLeastBudget, 4 * windows), kMostBudget));
}

std::size_t training_count(const Samples& samples) {
  return std::count_if(samples.begin(), samples.end(), [](const Sample& s) { return !s.held_out; });
}

/// Random bands with about `wanted` windows in all, in which each window is as likely as any other.
std::vector<Band> sample_bands(const Pyramid& pyramid, double wanted, Random& random) {
  double total = 0;
  for (const Level& level : pyramid.levels()) {
    total += static_cast<double>(level.positions.area()) / (level.step * level.step);
  }
  if (wanted >= total / 2) return bands_of(pyramid);
  std::vector<Band> bands = bands_of(pyramid, kSampledBandRows);
  random.keep(bands, static_cast<std::size_t>(
                         std::ceil(wanted / total * static_cast<double>(bands.size()))));
  return bands;
}

}  // namespace

Miner::Miner(const Backgrounds& backgrounds, const TrainOptions& options)
    : backgrounds_(backgrounds),
      window_(options.window),
      like_opencv_(options.format != ModelFormat::kJson),
      random_(Random(options.seed).fork(3)),
      budget_(budget_for(backgrounds, options.mining_effort)) {}

Miner::Haul Miner::search(const Scanner& scanner, std::uint64_t index, const Order& order) const {
  if (backgrounds_.is_held_out(index) && !order.wants_held_out) return {};
  Random random = random_.fork(index);
  const View view = backgrounds_.view(index);
  const auto scaled = [&](int side) {
    return static_cast<int>(std::lround(side * view.first_scale));
  };
  // A model for OpenCV must face the aliasing of OpenCV's levels.
  const Pyramid pyramid =
      like_opencv_
          ? Pyramid(*view.picture, window_,
                    OpenCvOptions{.scale_factor = random.between(1.09, 1.12)})
          : Pyramid(*view.picture, window_,
                    DetectOptions{.min_size = {scaled(window_.width), scaled(window_.height)}});
  const bool choosy = order.least_strength > 0 && !view.held_out;
  ScanResult scan = scanner.scan(
      pyramid, sample_bands(pyramid, choosy ? HUGE_VAL : order.quota / order.acceptance, random));
  std::erase_if(scan.hits, [&](const Hit& hit) {
    return !view.is_background(pyramid.box_of(hit.level, hit.x, hit.y));
  });

  Haul haul{.hits = scan.hits.size(), .counts = scan.counts};
  if (choosy)
    std::erase_if(scan.hits, [&](const Hit& hit) { return hit.strength < order.least_strength; });
  // Busy pictures do give more false detections, but must not crowd out the rest.
  random.keep(scan.hits, static_cast<std::size_t>(3 * order.quota));
  for (const Hit& hit : scan.hits) {
    haul.negatives.push_back(
        {pyramid.levels()[hit.level].cut(hit.x, hit.y, window_), view.held_out});
  }
  return haul;
}

void Miner::top_up(MiningState& state, const CascadeData& cascade, std::size_t wanted,
                   std::uint64_t limit, Watch& watch, double least_strength) const {
  constexpr double kBatchWindows = 3e7;
  const Scanner scanner(cascade, {chain_of(cascade)});
  const double quota =
      std::max(static_cast<double>(wanted) /
                   static_cast<double>(std::min(kViewsForVariety, 4 * backgrounds_.count())),
               2.0);
  std::size_t have = training_count(state.negatives);
  double hits = 0;
  double searched = 0;
  while (have < wanted && state.windows < limit) {
    watch.tick(fmt::format("mining negatives: {} of {}, 1 in {:.0f} windows", have, wanted,
                           1 / state.acceptance));
    // The batch depends on the data alone, so every thread count finds the same negatives.
    const double windows_wanted =
        std::min(kBatchWindows, static_cast<double>(limit - state.windows));
    const auto views_wanted =
        static_cast<std::size_t>(static_cast<double>(wanted - have) / quota) + 4;
    std::size_t views = 0;
    for (double windows = 0;
         views < std::min(kMostBatchViews, views_wanted) && windows < windows_wanted; ++views) {
      windows +=
          kWindowsPerPixel * static_cast<double>(backgrounds_.pixels_in(state.next_view + views));
    }
    const Order order{state.acceptance, quota, least_strength,
                      4 * (state.negatives.size() - have) < wanted};
    std::vector<Haul> hauls(views);
    parallel_for(views,
                 [&](std::size_t i) { hauls[i] = search(scanner, state.next_view + i, order); });
    state.next_view += views;

    Samples found;
    for (Haul& haul : hauls) {
      std::move(haul.negatives.begin(), haul.negatives.end(), std::back_inserter(found));
      state.windows += std::max(haul.counts.windows, kLeastViewCost);
      hits += static_cast<double>(haul.hits);
      searched += static_cast<double>(haul.counts.contrasty_windows);
    }
    // The old estimate counts as a few hits, so that a barren batch moves it only as far as it
    // proves.
    constexpr double kPriorHits = 5;
    state.acceptance = (hits + kPriorHits) / (searched + kPriorHits / state.acceptance);
    sift(found, cascade, 0);
    have += training_count(found);
    std::move(found.begin(), found.end(), std::back_inserter(state.negatives));
  }
}

std::vector<GrayImage> Miner::fillers(std::size_t count) const {
  constexpr std::size_t kFromEach = 8;
  std::vector<GrayImage> pieces(count);
  parallel_chunks(count, kFromEach, [&](std::size_t begin, std::size_t end) {
    Random random = random_.fork(~begin);
    const View view = backgrounds_.view(begin / kFromEach % backgrounds_.count());
    const Pyramid pyramid(*view.picture, window_,
                          DetectOptions{.scale_factor = 1.5, .overhang = 0});
    for (std::size_t i = begin; i < end; ++i) {
      const int level = random.below(std::min(static_cast<int>(pyramid.levels().size()), 4));
      const Rect& positions = pyramid.levels()[level].positions;
      const int x = random.below(positions.width);
      const int y = random.below(positions.height);
      pieces[i] = pyramid.levels()[level].cut(x, y, window_);
    }
  });
  return pieces;
}

}  // namespace haarvest
