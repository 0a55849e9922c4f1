#include "train/cut_rules.h"

#include <algorithm>
#include <cmath>

#include "boost/wald.h"

namespace haarvest {
namespace {

/// Belykh: just under the least training positive, once that passes at most psi of the stage's
/// negatives.
class PrefixRule final : public CutRule {
 public:
  explicit PrefixRule(double psi) : psi_(psi) {}

  bool needs_training_positives() const override { return true; }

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

/// Wald's test with beta = 0, which rejects where that loses at most a price in positives for each
/// unit of negatives. Wald's own price is alpha P-. It spends the whole budget on the first few
/// learners, and then rejects nothing more, so that mining never reaches hard negatives. Here the
/// budget is spread over the logarithm of P- too, and the price rises while P- lags behind the pace
/// that a fast scan needs. All of it together stays within alpha.
class WaldRule final : public CutRule {
 public:
  explicit WaldRule(double alpha) : alpha_(alpha) {}

  std::optional<double> threshold(const Standing& standing) const override {
    constexpr double kLinearPart = 0.07;
    constexpr double kPartPerLog = 0.012;
    constexpr double kFastEnough = 3e-5;  // Rejecting more would lose objects and save no time.
    const double pace = kFastEnough + 1 / (1 + std::pow(standing.learners / 3.0, 2.5));
    const double lag = std::max(standing.negative_share / pace, 1.0);
    const double unspent = std::max(standing.positive_share - (1 - alpha_), 1e-9);
    const double price =
        std::min(alpha_ * (kLinearPart * standing.negative_share + kPartPerLog) * lag, unspent / 4);
    const std::vector<double>& positives = standing.validation_positives;
    const double threshold = wald_threshold(positives, standing.validation_negatives,
                                            standing.positive_share / price, false);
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
