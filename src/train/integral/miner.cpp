#include "train/integral/miner.h"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "base/errors.h"
#include "base/parallel.h"
#include "opencv/pyramid.h"
#include "propose/integral/coarse_to_fine.h"

namespace haarvest {
namespace {

/// What the default scan has, over all its levels.
constexpr double kWindowsPerPixel = 2.2;
/// A run may scan the backgrounds so many times over; later views are too like earlier ones.
constexpr double kMostPasses = 12;
/// A small set gets up to four times as many, within a second or two of scanning.
constexpr double kLeastBudget = 2e8;
/// And a large one about half a minute.
constexpr double kMostBudget = 5e9;
/// A view costs at least this many windows, so that tiny pictures too use up the budget.
constexpr std::uint64_t kLeastViewCost = 2000;
/// A pool is filled from about so many views, so that no one picture's texture rules it.
constexpr std::size_t kViewsForVariety = 400;
/// OpenCV's own trainer takes a few pictures, and its short stages take less time than more views.
constexpr std::size_t kViewsForOpenCv = 100;
/// Busy pictures do give more false detections, but at most so many times their share.
constexpr double kMostQuotas = 3;
/// A batch is enough to keep the threads busy, and short enough for Ctrl-C to answer at once.
constexpr std::size_t kMostBatchViews = 48;
constexpr double kBatchWindows = 3e7;
/// Thin enough for a view to give many places, and thick enough to pay for their integral images.
constexpr int kSampledBandRows = 8;
/// Under this share of passing windows, a look round each costs less than a coarse scan saves.
constexpr double kRare = 2e-3;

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
  const double total = pyramid.window_count();
  if (wanted >= total / 2) return bands_of(pyramid);
  std::vector<Band> bands = bands_of(pyramid, kSampledBandRows);
  random.keep(bands, static_cast<std::size_t>(
                         std::ceil(wanted / total * static_cast<double>(bands.size()))));
  return bands;
}

struct ViewScan {
  std::vector<Hit> hits;
  std::uint64_t windows = 0;  ///< That the scan stands for.
  // A fair sample, to measure the cascade by.
  std::uint64_t judged = 0;
  std::uint64_t passed = 0;
};

/// Scans about `wanted` windows of a view. Hard negatives come in clusters, so where they are rare
/// it is cheaper to scan coarsely and look round each one that is found.
ViewScan scan_view(const Scanner& scanner, const BackgroundView& view, const Pyramid& pyramid,
                   double wanted, bool coarsely, Random& random) {
  const auto without_objects = [&](const Pyramid& levels, ScanResult scan) {
    std::erase_if(scan.hits, [&](const Hit& hit) {
      return !view.is_background(levels.box_of(hit.level, hit.x, hit.y));
    });
    return scan;
  };
  if (!coarsely) {
    ScanResult scan =
        without_objects(pyramid, scanner.scan(pyramid, sample_bands(pyramid, wanted, random)));
    const std::uint64_t passed = scan.hits.size();
    return {std::move(scan.hits), scan.counts.windows, scan.counts.contrasty_windows, passed};
  }
  const CoarseToFine search(pyramid, DetectOptions{}.scale_factor, CoarseToFine::Cover::kOnce);
  const Pyramid& coarse = search.coarse();
  const ScanResult first = without_objects(
      coarse, scanner.scan(coarse, sample_bands(coarse, wanted / search.thinning(), random)));
  ScanResult close = without_objects(pyramid, search.look_closer(scanner, first));
  return {std::move(close.hits), close.counts.windows, first.counts.contrasty_windows,
          first.hits.size()};
}

std::unique_ptr<Pyramid> native_pyramid(const BackgroundView& view, Size window,
                                        Random& /*random*/) {
  const auto scaled = [&](int side) {
    return static_cast<int>(std::lround(side * view.first_scale));
  };
  return std::make_unique<Pyramid>(
      *view.picture, window,
      DetectOptions{.min_size = {scaled(window.width), scaled(window.height)}});
}

/// A model for OpenCV must face the aliasing of OpenCV's levels. Their factor varies round its
/// usual 1.1, since their first scale cannot.
std::unique_ptr<Pyramid> opencv_pyramid(const BackgroundView& view, Size window, Random& random) {
  return std::make_unique<OpenCvPyramid>(*view.picture, window,
                                         OpenCvOptions{.scale_factor = random.between(1.09, 1.12)});
}

}  // namespace

Miner::Miner(const Backgrounds& backgrounds, const CascadePlan& plan)
    : backgrounds_(backgrounds),
      window_(plan.window),
      make_pyramid_(plan.for_opencv ? opencv_pyramid : native_pyramid),
      may_scan_coarsely_(!plan.for_opencv),
      views_for_variety_(plan.for_opencv ? kViewsForOpenCv : kViewsForVariety),
      random_(Random(plan.seed).fork(3)),
      budget_(budget_for(backgrounds, plan.mining_effort)) {}

Miner::MinedNegatives Miner::search(const Scanner& scanner, std::uint64_t index,
                                    const Request& request) const {
  if (backgrounds_.is_held_out(index) && !request.wants_held_out) return {};
  Random random = random_.fork(index);
  const BackgroundView view = backgrounds_.view(index);
  const std::unique_ptr<const Pyramid> levels = make_pyramid_(view, window_, random);
  const Pyramid& pyramid = *levels;
  const bool choosy = request.least_strength > 0 && !view.held_out;
  ViewScan scan =
      scan_view(scanner, view, pyramid, choosy ? HUGE_VAL : request.quota / request.acceptance,
                may_scan_coarsely_ && request.acceptance <= kRare, random);
  MinedNegatives mined{.windows = scan.windows, .judged = scan.judged, .passed = scan.passed};
  if (choosy)
    std::erase_if(scan.hits, [&](const Hit& hit) { return hit.strength < request.least_strength; });
  random.keep(scan.hits, static_cast<std::size_t>(kMostQuotas * request.quota));
  for (const Hit& hit : scan.hits) {
    mined.negatives.push_back(
        {pyramid.levels()[hit.level].cut(hit.x, hit.y, window_), view.held_out});
  }
  return mined;
}

void Miner::top_up(MiningState& state, const IntegralCascade& cascade, std::size_t wanted,
                   std::uint64_t limit, ProgressMonitor& monitor, double least_strength) const {
  const Scanner scanner(cascade, {chain_of(cascade)});
  const double quota =
      std::max(static_cast<double>(wanted) /
                   static_cast<double>(std::min(views_for_variety_, 4 * backgrounds_.count())),
               2.0);
  std::size_t have = training_count(state.negatives);
  double hits = 0;
  double searched = 0;
  while (have < wanted && state.windows < limit) {
    monitor.tick(fmt::format("mining negatives: {} of {}, 1 in {:.0f} windows", have, wanted,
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
    const Request request{state.acceptance, quota, least_strength,
                          4 * (state.negatives.size() - have) < wanted};
    std::vector<MinedNegatives> batch(views);
    parallel_for(views,
                 [&](std::size_t i) { batch[i] = search(scanner, state.next_view + i, request); });
    state.next_view += views;

    Samples found;
    for (MinedNegatives& mined : batch) {
      std::move(mined.negatives.begin(), mined.negatives.end(), std::back_inserter(found));
      state.windows += std::max(mined.windows, kLeastViewCost);
      hits += static_cast<double>(mined.passed);
      searched += static_cast<double>(mined.judged);
    }
    // The old estimate counts as a few hits, so that a barren batch moves it only as far as it
    // proves.
    constexpr double kPriorHits = 5;
    state.acceptance = (hits + kPriorHits) / (searched + kPriorHits / state.acceptance);
    keep_accepted(found, cascade, 0);
    have += training_count(found);
    std::move(found.begin(), found.end(), std::back_inserter(state.negatives));
  }
}

std::vector<GrayImage> Miner::fillers(std::size_t count) const {
  constexpr std::size_t kFromEach = 8;
  // Textures from their own size down to a third of it.
  constexpr double kFillerScaleFactor = 1.5;
  constexpr int kShrinkings = 4;
  std::vector<GrayImage> pieces(count);
  parallel_chunks(count, kFromEach, [&](std::size_t begin, std::size_t end) {
    Random random = random_.fork(~begin);
    const BackgroundView view = backgrounds_.view(begin / kFromEach % backgrounds_.count());
    const Pyramid pyramid(*view.picture, window_,
                          DetectOptions{.scale_factor = kFillerScaleFactor, .overhang = 0});
    for (std::size_t i = begin; i < end; ++i) {
      const int level =
          random.below(std::min(static_cast<int>(pyramid.levels().size()), kShrinkings));
      const Rect& positions = pyramid.levels()[level].positions;
      const int x = random.below(positions.width);
      const int y = random.below(positions.height);
      pieces[i] = pyramid.levels()[level].cut(x, y, window_);
    }
  });
  return pieces;
}

}  // namespace haarvest
