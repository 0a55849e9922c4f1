#include "evaluate/coco_precision.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <tuple>

namespace haarvest {
namespace {

constexpr std::size_t kMostPerPicture = 100;
constexpr int kRecallSteps = 100;

}  // namespace

void CocoPrecision::add_picture(const BoxMatcher& matcher, const std::vector<double>& scores) {
  const std::size_t first = candidates_.size();
  for (std::size_t i = 0; i < scores.size(); ++i)
    candidates_.push_back({scores[i], i >= kMostPerPicture});
  for (std::size_t step = 0; step < kOverlaps; ++step) {
    // Rounded as NumPy's linspace rounds, since whole boxes often overlap by exactly 0.6 or 0.75.
    const double overlap = 0.5 + static_cast<double>(step) * ((0.95 - 0.5) / (kOverlaps - 1));
    const std::vector<BoxMatcher::Match> matches = matcher.match(overlap, overlap);
    for (std::size_t i = 0; i < matches.size(); ++i)
      candidates_[first + i].outcomes[step] = matches[i].outcome;
  }
}

void CocoPrecision::finish(ClassEvaluation& figures) {
  if (figures.objects == 0) return;
  std::ranges::stable_sort(candidates_, std::greater(), &Ranked::score);
  const auto at_half_and_mean = [&] {
    std::array<double, kOverlaps> all{};
    for (std::size_t step = 0; step < kOverlaps; ++step)
      all[step] = average_precision(step, figures.objects);
    return std::pair(all[0], std::accumulate(all.begin(), all.end(), 0.0) / kOverlaps);
  };
  std::tie(figures.uncapped_ap50, figures.uncapped_ap50_95) = at_half_and_mean();
  // Candidates are matched best first, so those that remain keep their outcomes.
  std::erase_if(candidates_, [](const Ranked& candidate) { return candidate.is_past_cap; });
  std::tie(figures.ap50, figures.ap50_95) = at_half_and_mean();
}

double CocoPrecision::average_precision(std::size_t overlap, int objects) const {
  std::vector<Outcome> outcomes(candidates_.size());
  std::ranges::transform(candidates_, outcomes.begin(),
                         [&](const Ranked& candidate) { return candidate.outcomes[overlap]; });
  return interpolated_precision(outcomes, objects);
}

double interpolated_precision(const std::vector<Outcome>& outcomes, int objects) {
  std::vector<double> precisions;  // As each further object is found.
  double detections = 0;
  for (const Outcome outcome : outcomes) {
    if (outcome != Outcome::kIgnored) ++detections;
    if (outcome == Outcome::kFound)
      precisions.push_back(static_cast<double>(precisions.size() + 1) / detections);
  }
  double sum = 0;
  double best = 0;
  std::size_t found = precisions.size();
  for (int step = kRecallSteps; step >= 0; --step) {
    const double recall = step * (1.0 / kRecallSteps);
    for (; found > 0 && static_cast<double>(found) / objects >= recall; --found)
      best = std::max(best, precisions[found - 1]);
    sum += best;
  }
  return sum / (kRecallSteps + 1);
}

}  // namespace haarvest
