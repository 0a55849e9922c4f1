#include "train/judge/calibration.h"

#include <algorithm>
#include <cmath>

namespace haarvest {

Calibration calibrate(std::span<const ScoredOutcome> outcomes, int pictures) {
  using channels::kLogOddsUnit;
  // A normal prior, round what the six public sets gave.
  constexpr double kUsualSlope = 1.0 * Calibration().slope / kLogOddsUnit;
  constexpr double kUsualOffset = 1.0 * Calibration().offset / kLogOddsUnit;
  constexpr double kSlopePrecision = 1 / (0.3 * 0.3);
  constexpr double kOffsetPrecision = 1 / (1.0 * 1.0);
  // Laplace's rule of succession, by pictures, since the objects of one fail together. It starts as
  // if four had been right and one wrong.
  constexpr int kImagined = 4;
  constexpr int kNewtonSteps = 40;
  constexpr double kLongestStep = 0.5;
  double slope = kUsualSlope;
  double offset = kUsualOffset;
  for (int step = 0; step < kNewtonSteps; ++step) {
    double by_slope = (kUsualSlope - slope) * kSlopePrecision;
    double by_offset = (kUsualOffset - offset) * kOffsetPrecision;
    double slope_slope = kSlopePrecision;
    double slope_offset = 0;
    double offset_offset = kOffsetPrecision;
    for (const auto [score, right] : outcomes) {
      const double x = score / kLogOddsUnit;
      const double chance = 1 / (1 + std::exp(-slope * x - offset));
      const double error = (right ? 1 : 0) - chance;
      const double curvature = chance * (1 - chance);
      by_slope += error * x;
      by_offset += error;
      slope_slope += curvature * x * x;
      slope_offset += curvature * x;
      offset_offset += curvature;
    }
    const double determinant = slope_slope * offset_offset - slope_offset * slope_offset;
    const double slope_step = (offset_offset * by_slope - slope_offset * by_offset) / determinant;
    const double offset_step = (slope_slope * by_offset - slope_offset * by_slope) / determinant;
    const double damping = std::max(std::hypot(slope_step, offset_step) / kLongestStep, 1.0);
    slope += slope_step / damping;
    offset += offset_step / damping;
  }
  return {static_cast<int>(std::lround(std::clamp(slope, 0.05, 4.0) * kLogOddsUnit)),
          static_cast<int>(std::lround(offset * kLogOddsUnit)),
          kLogOddsUnit / (pictures + kImagined)};
}

}  // namespace haarvest
