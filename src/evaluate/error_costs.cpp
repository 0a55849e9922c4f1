#include "evaluate/error_costs.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "evaluate/coco_precision.h"

namespace haarvest {
namespace {

/// Each class's average precision with the errors of one kind mended, or of none. `ranking` has the
/// candidates' places, best first.
std::vector<double> precisions_after_mending(std::optional<ErrorKind> kind, const Evaluation& e,
                                             const Diagnosis& d,
                                             const std::vector<std::size_t>& ranking) {
  const auto is_serious = [&](std::optional<double> score) {
    return score && score >= d.least_serious_score;
  };
  std::vector<int> objects(e.classes.size());
  std::vector<bool> settled(e.objects.size());  // Mending has found it, or taken it out.
  for (std::size_t i = 0; i < settled.size(); ++i) {
    settled[i] = kind == ErrorKind::kMissed && !is_serious(d.objects[i].best_score);
    if (!settled[i]) ++objects[e.objects[i].class_index];
  }
  std::vector<std::vector<Outcome>> outcomes(e.classes.size());
  for (const std::size_t i : ranking) {
    const Candidate& candidate = e.candidates[i];
    const std::optional<std::size_t> object = d.candidates[i].object;
    if (candidate.outcome == Outcome::kFound && settled[candidate.object]) continue;
    if (!kind || d.candidates[i].error != kind || !is_serious(candidate.detection.score)) {
      outcomes[candidate.class_index].push_back(candidate.outcome);
    } else if (object && !settled[*object] && !is_serious(e.objects[*object].score)) {
      settled[*object] = true;
      outcomes[e.objects[*object].class_index].push_back(Outcome::kFound);
    }
  }
  // A class whose objects were all missed has nothing left to find.
  std::vector<double> precisions(objects.size(), 1);
  for (std::size_t i = 0; i < objects.size(); ++i) {
    if (objects[i] > 0) precisions[i] = interpolated_precision(outcomes[i], objects[i]);
  }
  return precisions;
}

}  // namespace

void set_error_costs(const Evaluation& evaluation, Diagnosis& diagnosis) {
  std::vector<std::size_t> ranking(evaluation.candidates.size());
  std::iota(ranking.begin(), ranking.end(), 0);
  std::ranges::stable_sort(ranking, std::greater(),
                           [&](std::size_t i) { return evaluation.candidates[i].detection.score; });
  const std::vector<double> before =
      precisions_after_mending(std::nullopt, evaluation, diagnosis, ranking);
  std::vector<ErrorCosts>& by_class = diagnosis.class_costs;
  by_class.resize(before.size());
  for (const ErrorName& error : kErrorKinds) {
    const std::vector<double> after =
        precisions_after_mending(error.kind, evaluation, diagnosis, ranking);
    for (std::size_t i = 0; i < after.size(); ++i)
      by_class[i].gains[error.kind] = after[i] - before[i];
  }

  const auto measured = static_cast<double>(std::ranges::count_if(
      evaluation.classes, [](const ClassEvaluation& row) { return row.objects > 0; }));
  ErrorCosts& mean = diagnosis.costs;
  for (std::size_t i = 0; i < by_class.size(); ++i) {
    if (evaluation.classes[i].objects == 0) continue;
    ErrorCosts& costs = by_class[i];
    costs.average_precision = before[i];
    // Exact boxes match at every overlap alike.
    const double if_exact = before[i] + costs.gains[ErrorKind::kLooseBox];
    costs.box_fit = std::max(if_exact - evaluation.classes[i].uncapped_ap50_95, 0.0);
    mean.average_precision += costs.average_precision / measured;
    mean.box_fit += costs.box_fit / measured;
    for (const ErrorName& error : kErrorKinds)
      mean.gains[error.kind] += costs.gains[error.kind] / measured;
  }
}

}  // namespace haarvest
