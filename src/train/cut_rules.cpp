#include "train/cut_rules.h"

#include <algorithm>
#include <cmath>

#include "boost/wald.h"

namespace haarvest {
namespace {

/// Belykh: just under the least positive, once that passes at most psi of the stage's negatives.
class PrefixRule final : public CutRule {
 public:
  explicit PrefixRule(double psi) : psi_(psi) {}

  bool needs_all_positives() const override { return true; }

  std::optional<double> threshold(const Standing& standing) const override {
    const double limit =
        *std::min_element(standing.positives.begin(), standing.positives.end()) - 1e-3;
    const std::vector<double>& negatives = standing.validation_negatives;
    const auto passed = std::count_if(negatives.begin(), negatives.end(),
                                      [&](double total) { return total >= limit; });
    if (static_cast<double>(passed) > psi_ * static_cast<double>(negatives.size()))
      return std::nullopt;
    return limit;
  }

 private:
  double psi_;
};

/// Wald's test with beta = 0. It spends the miss budget in step with the negatives rejected, which
/// is nearly all on the first few learners, and would leave later thresholds too timid to mine hard
/// negatives. So a part of the budget is spent in step with the logarithm of their share instead.
class WaldRule final : public CutRule {
 public:
  explicit WaldRule(double alpha) : alpha_(alpha) {}

  std::optional<double> threshold(const Standing& standing) const override {
    constexpr double kLogarithmicPart = 0.7;
    constexpr double kLogRange = 18;  // From every window down to about one in 10^8.
    const double stake =
        (1 - kLogarithmicPart) * standing.negative_share + kLogarithmicPart / kLogRange;
    const std::vector<double>& positives = standing.validation_positives;
    const double threshold = wald_threshold(positives, standing.validation_negatives,
                                            standing.positive_share / (alpha_ * stake));
    if (std::isfinite(threshold)) return threshold;
    // Nothing is worth rejecting yet, so the threshold lies well under all that has been seen.
    double least = *std::min_element(positives.begin(), positives.end());
    for (const double total : standing.validation_negatives) least = std::min(least, total);
    return least - 1;
  }

 private:
  double alpha_;
};

}  // namespace

std::unique_ptr<CutRule> make_cut_rule(const TrainOptions& options) {
  if (options.method == Method::kPrefix) return std::make_unique<PrefixRule>(options.psi);
  return std::make_unique<WaldRule>(options.miss_rate);
}

}  // namespace haarvest
