#include "train/judge/calibration.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace haarvest {
namespace {

using channels::kLogOddsUnit;

struct NormalPrior {
  double mean = 0;
  double spread = 1;
};

// Round what the six public sets gave.
constexpr NormalPrior kSlopePrior{1.0 * Calibration().slope / kLogOddsUnit, 0.3};
constexpr NormalPrior kOffsetPrior{1.0 * Calibration().offset / kLogOddsUnit, 1};

/// Logistic regression by Newton's method. `values_of` gives what the weights multiply.
template <std::size_t kCount, typename ValuesOf>
std::array<double, kCount> likeliest_weights(std::span<const ScoredOutcome> outcomes,
                                             const std::array<NormalPrior, kCount>& priors,
                                             const ValuesOf& values_of) {
  constexpr int kNewtonSteps = 40;
  constexpr double kLongestStep = 0.5;
  std::array<double, kCount> weights{};
  std::ranges::transform(priors, weights.begin(), &NormalPrior::mean);
  for (int step = 0; step < kNewtonSteps; ++step) {
    // Each row of the Hessian, followed by the gradient.
    std::array<std::array<double, kCount + 1>, kCount> rows{};
    for (std::size_t i = 0; i < kCount; ++i) {
      rows[i][i] = 1 / (priors[i].spread * priors[i].spread);
      rows[i][kCount] = (priors[i].mean - weights[i]) * rows[i][i];
    }
    for (const ScoredOutcome& outcome : outcomes) {
      const std::array<double, kCount> x = values_of(outcome);
      const double chance =
          1 / (1 + std::exp(-std::inner_product(x.begin(), x.end(), weights.begin(), 0.0)));
      for (std::size_t i = 0; i < kCount; ++i) {
        for (std::size_t k = 0; k < kCount; ++k) rows[i][k] += chance * (1 - chance) * x[i] * x[k];
        rows[i][kCount] += ((outcome.right ? 1 : 0) - chance) * x[i];
      }
    }
    for (std::size_t pivot = 0; pivot < kCount; ++pivot) {
      for (std::size_t i = 0; i < kCount; ++i) {
        const double factor = i == pivot ? 0 : rows[i][pivot] / rows[pivot][pivot];
        for (std::size_t k = 0; k <= kCount; ++k) rows[i][k] -= factor * rows[pivot][k];
      }
    }
    double length = 0;
    for (std::size_t i = 0; i < kCount; ++i)
      length = std::hypot(length, rows[i][kCount] /= rows[i][i]);
    for (std::size_t i = 0; i < kCount; ++i)
      weights[i] += rows[i][kCount] / std::max(length / kLongestStep, 1.0);
  }
  return weights;
}

int in_units(double weight) {
  return static_cast<int>(std::lround(std::clamp(weight, 0.05, 4.0) * kLogOddsUnit));
}

}  // namespace

Calibration calibrate(std::span<const ScoredOutcome> outcomes, int pictures) {
  // Laplace's rule of succession, by pictures, since the objects of one fail together. It starts as
  // if four had been right and one wrong.
  constexpr int kImagined = 4;
  const auto [slope, offset] = likeliest_weights<2>(
      outcomes, {kSlopePrior, kOffsetPrior},
      [](const ScoredOutcome& outcome) { return std::array{outcome.score / kLogOddsUnit, 1.0}; });
  return {in_units(slope), static_cast<int>(std::lround(offset * kLogOddsUnit)),
          kLogOddsUnit / (pictures + kImagined)};
}

Beliefs fit_beliefs(std::span<const ScoredOutcome> outcomes) {
  constexpr double kDoubt = 0.3;  // As a share of each usual belief.
  std::array<NormalPrior, 4> priors{{{}, {}, {}, kOffsetPrior}};
  for (std::size_t i = 0; i < kUsualBeliefs.size(); ++i) {
    const double usual = 1.0 * kUsualBeliefs[i] / kLogOddsUnit;
    priors[i] = {usual, kDoubt * usual};
  }
  const std::array weights = likeliest_weights(outcomes, priors, [](const ScoredOutcome& outcome) {
    constexpr double kScale = kSlopePrior.mean / kLogOddsUnit;
    const auto& [trees, proposer, refiner] = outcome.testimony;
    return std::array{kScale * trees, kScale * proposer, kScale * refiner, 1.0};
  });
  return {in_units(weights[kTrees]), in_units(weights[kDeepProposer]),
          in_units(weights[kDeepRefiner])};
}

}  // namespace haarvest
