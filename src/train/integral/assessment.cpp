#include "train/integral/assessment.h"

#include <cmath>

#include "train/integral/default_threshold.h"
#include "train/judge/trial.h"
#include "train/judge/verdict.h"

namespace haarvest {
namespace {

/// Rounded down to the three digits that are printed.
float printable(double threshold) {
  if (threshold <= 0) return 0;
  const double unit = std::pow(10, std::floor(std::log10(threshold)) - 2);
  return static_cast<float>(std::floor(threshold / unit) * unit);
}

}  // namespace

void assess(const BuildContext& context, const Corpus& corpus, double acceptance,
            TrainResult& result) {
  IntegralCascade cascade = *result.cascade.value().integral();
  ModelInfo info = **result.cascade;
  const auto set_threshold = [&](double threshold) {
    info.min_score = printable(threshold);
    result.cascade.emplace(cascade, info);
  };
  HeldOutScores scores = held_out_scores(context, *result.cascade, acceptance);
  set_threshold(default_threshold(scores));
  if (cascade.coarse_stages > 0 && !coarse_search_keeps_objects(context, cascade, info.min_score)) {
    cascade.coarse_stages = 0;
    scores = held_out_scores(context, Cascade(cascade), acceptance);
    set_threshold(default_threshold(scores));
  }
  const Positives& positives = context.supply.positives();
  if (!positives.has_held_out()) return;

  // Crops are judged each on its own, and so are objects in pictures where others may lack boxes.
  const auto is_scene = [](const CorpusPicture& p) { return !p.objects.empty() && is_roomy(p); };
  if (2 * corpus.where(is_scene).size() < positives.picture_count()) {
    result.quality = quality_of(scores.recall_at(info.min_score), corpus);
    return;
  }
  const Trial trial(corpus, corpus.side(true), *result.cascade, context.monitor);
  const Evaluation rough = trial.evaluate(*result.cascade);
  if (rough.objects.empty()) return;
  // A poor model's false detections are as strong as its objects, so a threshold that keeps
  // pictures clean would find nothing. It takes the one that balances the two instead.
  if (const OperatingPoint best = rough.at_best_f1();
      quality_of(rough) == Quality::kPoor && best.found > 0)
    set_threshold(0.9999 * best.min_score);
  result.quality = quality_of(result.held_out.emplace(trial.evaluate(*result.cascade)), corpus);
}

bool passes_too_many(const CascadePlan& plan, double acceptance) {
  // A photograph has about a million windows. Our scores sort out a thousand that pass; OpenCV's
  // count of neighbours, a tenth of that.
  constexpr double kMostForScores = 1e-3;
  constexpr double kMostForNeighbours = 1e-4;
  return acceptance > (plan.for_opencv ? kMostForNeighbours : kMostForScores);
}

}  // namespace haarvest
