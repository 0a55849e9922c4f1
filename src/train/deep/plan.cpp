#include "train/deep/plan.h"

#include <algorithm>
#include <cmath>

#include "image/subpixels.h"
#include "refine/deep_refiner.h"
#include "train/channels/quantile.h"
#include "train/deep/views.h"

namespace haarvest::deep {
namespace {

using channels::quantile;

/// Pictures are scaled so that the median object has the first size, but to no more than the
/// second.
constexpr double kSeenObjectSize = 128;
constexpr double kGreatestPictureSize = 288;
/// The proposer finds next to nothing under this size, and is left out if most objects are.
constexpr double kLeastSeenSize = 10;
/// The finest level is read if a tenth of the objects are under the first size, and the coarsest if
/// a tenth are over the second.
constexpr double kNeedsFinest = 40;
constexpr double kNeedsCoarsest = 64;
/// It is heard on sizes up to so many times beyond those that it learnt.
constexpr double kSizeMargin = 1.3;

/// The larger cut is for objects that have the pixels for it, and are few enough to afford it.
constexpr int kSmallCut = 48;
constexpr int kLargeCut = 64;
constexpr double kFillsLargeCut = 80;
constexpr double kFewInPicture = 4;

// At an effort of 1. More passes over fewer samples teach less in the same time.
constexpr double kViews = 1050;
constexpr int kViewPasses = 3;
constexpr double kCuts = 11000;
constexpr int kCutPasses = 4;
constexpr double kMiningViews = 110;
constexpr double kLeastViews = 8;

/// The bytes of a sample with so many pixels.
double bytes_of(double pixels, int first_level, int levels) {
  double bytes = 0;
  for (int level = first_level; level < levels; ++level)
    bytes += pixels / std::pow(stride_of(level), 2) * kLevelChannels[level] * sizeof(std::int16_t);
  return bytes;
}

/// In as few phases as memory allows, since a larger pool teaches more.
DescentRecipe descent_over(double samples, int passes, double each_bytes, std::size_t most_bytes) {
  const double phases = std::ceil(samples * each_bytes / static_cast<double>(most_bytes));
  return {static_cast<int>(phases), static_cast<std::size_t>(std::ceil(samples / phases)), passes};
}

}  // namespace

int DeepPlan::levels() const { return proposer ? proposer->levels : kRefinerLevels; }

double effort_for(const Corpus& corpus) {
  constexpr double kUsualObjects = 800;
  constexpr double kLeast = 0.5;
  constexpr double kMost = 1.3;
  return std::clamp(std::pow(static_cast<double>(corpus.object_count()) / kUsualObjects, 0.25),
                    kLeast, kMost);
}

DeepPlan plan_heads(const Corpus& corpus, double effort, std::size_t sample_bytes) {
  std::vector<double> sizes;
  std::vector<double> shares;  // Of their pictures' sizes.
  double pictures = 0;
  for (const std::size_t index : corpus.side(false)) {
    pictures += corpus[index].objects.empty() ? 0 : 1;
    for (const TrueObject& object : corpus[index].objects) {
      sizes.push_back(size_of(object.box.size()) / kSubpixels);
      shares.push_back(sizes.back() / size_of(corpus[index].size));
    }
  }
  const auto objects = static_cast<double>(sizes.size());

  DeepPlan plan;
  const bool is_large =
      quantile(sizes, 0.5) >= kFillsLargeCut && objects <= kFewInPicture * pictures;
  const int cut = is_large ? kLargeCut : kSmallCut;
  plan.refiner = {cut, static_cast<std::size_t>(std::max(kMiningViews * effort, kLeastViews)),
                  descent_over(kCuts * effort * kSmallCut / cut, kCutPasses,
                               bytes_of(4.0 * cut * cut, 0, kRefinerLevels), sample_bytes)};

  const double side =
      std::floor(std::min(kSeenObjectSize / quantile(shares, 0.5), kGreatestPictureSize));
  const auto seen = [&](double share) { return side * quantile(shares, share); };
  if (seen(0.5) < kLeastSeenSize) return plan;
  const int first_level = seen(0.1) < kNeedsFinest ? 0 : 1;
  const int levels = seen(0.9) > kNeedsCoarsest ? kLevels : kLevels - 1;
  plan.proposer = {static_cast<int>(side),
                   {std::floor(std::max(seen(0.01) / kSizeMargin, kLeastSeenSize)),
                    std::ceil(seen(0.99) * kSizeMargin)},
                   first_level,
                   levels,
                   descent_over(kViews * effort, kViewPasses,
                                bytes_of(kViewArea, first_level, levels), sample_bytes)};
  return plan;
}

}  // namespace haarvest::deep
