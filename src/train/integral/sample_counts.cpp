#include "train/integral/sample_counts.h"

#include <algorithm>
#include <cmath>

#include "base/bytes.h"
#include "base/errors.h"
#include "propose/integral/pool.h"

namespace haarvest {
namespace {

/// So many jittered samples for each object. The least keeps a few objects from being learnt by
/// heart, and the most bounds the time.
struct PerObject {
  std::size_t each;
  std::size_t least;
  std::size_t most;

  std::size_t of(std::size_t objects) const { return std::clamp(each * objects, least, most); }
};

/// A stage is boosted on all its samples. A sequence is boosted on a working set, so its pools can
/// be larger.
constexpr PerObject kStageSamples{6, 3000, 12000};
constexpr PerObject kPoolSamples{24, 16000, 160000};
constexpr PerObject kWorkingSamples{3, 4000, 10000};
/// More could not be refilled at each step within the mining budget.
constexpr std::size_t kMostPoolNegatives = 40000;
/// Enough to place a threshold that loses one in a thousand.
constexpr std::size_t kMostValidationPositives = 20000;

/// The program itself, scan buffers, the feature screen and a batch of backgrounds.
constexpr double kBaseMegabytes = 130;
/// Beside its pixels: a sample's record, its heap block and its outputs for a batch of learners.
constexpr double kSampleOverhead = 250;
/// Beside its integral image: its weights, and the levels of the features being searched.
constexpr double kTableOverhead = 300;

double megabytes_for(const CascadePlan& plan, const SampleCounts& counts, std::size_t held_bytes) {
  const bool tilted = FeaturePool(plan.window, plan.features, plan.haar).has_tilted();
  const double corners = (plan.window.width + 1.0) * (plan.window.height + 1) * (tilted ? 2 : 1);
  const std::size_t positives = counts.positives + counts.validation_positives;
  // Negatives are held twice while they are sifted or saved, and mining overshoots.
  const auto crops = static_cast<double>(positives + 4 * counts.negatives);
  const auto tabled =
      static_cast<double>(plan.method == Method::kViolaJones ? positives + counts.negatives * 5 / 4
                                                             : 2 * counts.working_set);
  const double sample_bytes = crops * (static_cast<double>(plan.window.area()) + kSampleOverhead);
  return kBaseMegabytes + (static_cast<double>(held_bytes) + sample_bytes +
                           tabled * (sizeof(std::uint32_t) * corners + kTableOverhead)) /
                              kMegabyte;
}

SampleCounts counts_at(const CascadePlan& plan, std::size_t objects, double share) {
  const auto scaled = [&](std::size_t count) {
    return static_cast<std::size_t>(static_cast<double>(count) * share);
  };
  SampleCounts counts;
  if (plan.method == Method::kViolaJones) {
    const std::size_t count = scaled(kStageSamples.of(objects));
    counts = {plan.positives.value_or(count), 0, plan.negatives.value_or(count)};
    counts.validation_positives = counts.positives * 2 / 3;
  } else {
    const std::size_t count = kPoolSamples.of(objects);
    counts = {plan.positives.value_or(scaled(count)), 0,
              plan.negatives.value_or(scaled(std::min(count, kMostPoolNegatives)))};
    counts.validation_positives = std::min(counts.positives / 2, kMostValidationPositives);
    counts.working_set = scaled(kWorkingSamples.of(objects));
  }
  if (plan.validation_share == 0) counts.validation_positives = 0;
  return counts;
}

}  // namespace

SampleCounts plan_sample_counts(const CascadePlan& plan, std::size_t objects,
                                std::size_t held_bytes) {
  constexpr double kLeastShare = 0.1;  // Of the usual counts. With fewer, the model would be poor.
  constexpr double kShrinkingStep = 0.9;
  constexpr double kLeastCacheShare = 0.1;
  constexpr double kCacheFill = 0.8;  // Of what is left, since the heap wastes some.
  const double budget = plan.memory_megabytes * (1 - kLeastCacheShare);
  double share = 1;
  SampleCounts counts = counts_at(plan, objects, share);
  while (megabytes_for(plan, counts, held_bytes) > budget && share > kLeastShare) {
    share *= kShrinkingStep;
    counts = counts_at(plan, objects, share);
  }
  const double needed = megabytes_for(plan, counts, held_bytes);
  require_option(needed <= budget,
                 "this run needs about {:.0f} MB, and the budget is {} MB; raise "
                 "`memory_megabytes`, or use a smaller window or fewer samples",
                 std::ceil(needed / (1 - kLeastCacheShare)), plan.memory_megabytes);
  counts.cache_bytes =
      static_cast<std::size_t>((plan.memory_megabytes - needed) * kCacheFill * kMegabyte);
  return counts;
}

}  // namespace haarvest
