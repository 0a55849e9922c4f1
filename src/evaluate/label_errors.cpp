#include "evaluate/label_errors.h"

#include <algorithm>
#include <cmath>
#include <functional>

namespace haarvest {
namespace {

/// A box that overlaps a label by more may well be a part of that object.
constexpr double kClearOfLabels = 0.2;
/// Even a perfect detector's weakest objects score no better than things that resemble them.
constexpr double kMostSure = 0.8;

/// The least score of a sure detection, for each class. Ranks suit scores on any scale.
std::vector<double> sure_scores(const Evaluation& e, const Diagnosis& d,
                                std::optional<double> sure_share) {
  std::vector<std::vector<double>> scores(e.classes.size());
  for (const LabelledObject& object : e.objects) {
    if (object.score) scores[object.class_index].push_back(*object.score);
  }
  std::vector<double> least(scores.size(), HUGE_VAL);
  for (std::size_t i = 0; i < scores.size(); ++i) {
    if (scores[i].empty()) continue;
    std::ranges::sort(scores[i], std::greater());
    const double precision = d.class_costs[i].average_precision;
    const double share = sure_share.value_or(kMostSure * precision * precision);
    const auto rank = static_cast<std::size_t>(share * static_cast<double>(scores[i].size() - 1));
    least[i] = sure_share ? scores[i][rank] : std::max(scores[i][rank], e.threshold);
  }
  return least;
}

}  // namespace

std::vector<LabelError> likely_label_errors(const Evaluation& evaluation,
                                            const Diagnosis& diagnosis,
                                            std::optional<double> sure_share) {
  const auto& objects = evaluation.objects;
  std::vector<LabelError> errors;
  for (std::size_t i = 0; i < objects.size(); ++i) {
    const std::optional<std::size_t> twin = diagnosis.objects[i].twin;
    if (twin && objects[i].score < evaluation.threshold &&
        std::pair(objects[i].score, *twin) < std::pair(objects[*twin].score, i))
      errors.push_back({LabelError::Kind::kDuplicate, i});
  }
  const auto duplicates = std::ssize(errors);

  const std::vector<double> sure = sure_scores(evaluation, diagnosis, sure_share);
  for (std::size_t i = 0; i < evaluation.candidates.size(); ++i) {
    const Candidate& candidate = evaluation.candidates[i];
    const auto& [error, object, overlap, most_overlap] = diagnosis.candidates[i];
    if (candidate.detection.score < sure[candidate.class_index]) continue;
    if (error && most_overlap <= kClearOfLabels && error != ErrorKind::kWrongClass)
      errors.push_back({LabelError::Kind::kNoBox, i});
    if (error == ErrorKind::kWrongClass && objects[*object].score < candidate.detection.score &&
        diagnosis.objects[*object].best_score == candidate.detection.score)
      errors.push_back({LabelError::Kind::kWrongClass, i});
  }
  std::ranges::stable_sort(
      errors.begin() + duplicates, errors.end(), std::greater(),
      [&](const LabelError& error) { return evaluation.candidates[error.index].detection.score; });
  return errors;
}

}  // namespace haarvest
