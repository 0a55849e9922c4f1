#include "detect/calibration.h"

#include <algorithm>

#include "base/reproducible_math.h"
#include "image/subpixels.h"

namespace haarvest {
namespace {

/// A class with less of the class head's probability is not reported.
constexpr double kLeastClassShare = 0.02;
/// Of the threshold, so that no object has two classes there.
constexpr double kRunnerUpShare = 0.99;

double from_units(double log_odds) { return log_odds / channels::kLogOddsUnit; }

}  // namespace

double confidence_of(const Calibration& calibration, double score) {
  return 1 / (1 + reproducible_exp(-from_units(calibration.log_odds(score))) +
              from_units(calibration.least_odds));
}

void add_detections(const Cascade& model, const Branch& branch, const Proposal& proposal,
                    std::vector<Detection>& detections) {
  const Rect box = to_pixels(proposal.box);
  if (!branch.calibration) return detections.push_back({box, proposal.score, proposal.windows});
  const double confidence = confidence_of(*branch.calibration, proposal.score);
  std::vector<int> scores = proposal.class_scores;
  scores.resize(branch.classes.size());
  const auto best = std::max_element(scores.begin(), scores.end());
  double odds = 0;
  for (const int score : scores) odds += reproducible_exp(from_units(score - *best));
  for (auto score = scores.begin(); score != scores.end(); ++score) {
    const double share = reproducible_exp(from_units(*score - *best)) / odds;
    if (score != best && share < kLeastClassShare) continue;
    const double limit = score == best ? 1 : kRunnerUpShare * model->min_score;
    detections.push_back({.box = box,
                          .score = std::min(confidence * share, limit),
                          .windows = proposal.windows,
                          .class_index = branch.classes[score - scores.begin()]});
  }
}

}  // namespace haarvest
