// A weak learner of one's own: "is feature a greater than feature b?". It is boosted, saved with
// the model and loaded again, with no change to the library.

#include <array>
#include <iostream>
#include <random>
#include <sstream>

#include "haarvest/classifier.h"

namespace {

using namespace haarvest;

class Comparison final : public WeakModel {
 public:
  Comparison(FeatureId a, FeatureId b, std::array<float, 2> outputs)
      : a_(a), b_(b), outputs_(outputs) {}

  static std::shared_ptr<const WeakModel> load(const std::string& saved) {
    FeatureId a = 0;
    FeatureId b = 0;
    std::array<float, 2> outputs{};
    if (!(std::istringstream(saved) >> a >> b >> outputs[0] >> outputs[1]))
      throw Error("damaged comparison");
    return std::make_shared<Comparison>(a, b, outputs);
  }

  void evaluate(const FeatureSource& source, std::span<float> outputs) const override {
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      outputs[i] = outputs_[source.value(a_, i) > source.value(b_, i) ? 1 : 0];
    }
  }
  std::vector<FeatureUse> features() const override { return {{a_, 1}, {b_, 1}}; }
  std::string type() const override { return "comparison"; }
  std::string save() const override {
    std::ostringstream text;
    text.precision(9);
    text << a_ << ' ' << b_ << ' ' << outputs_[0] << ' ' << outputs_[1];
    return text.str();
  }

 private:
  FeatureId a_;
  FeatureId b_;
  std::array<float, 2> outputs_;
};

class ComparisonLearner final : public WeakLearner {
 public:
  std::shared_ptr<const WeakModel> fit(const FeatureSource& source,
                                       const Round& round) const override {
    if (round.width != 1) throw Error("comparisons have one output, so they cannot be direct");
    const Criterion& criterion = *round.criterion;
    std::shared_ptr<const WeakModel> best;
    double best_merit = 0;
    for (FeatureId a = 0; a < source.feature_count(); ++a) {
      for (FeatureId b = 0; b < a; ++b) {
        std::array<Sums, 2> sides;
        for (std::size_t i = 0; i < source.sample_count(); ++i) {
          sides[source.value(a, i) > source.value(b, i) ? 1 : 0] += round.moments[i];
        }
        const double merit = criterion.merit(sides);
        if (best && merit <= best_merit) continue;
        best_merit = merit;
        best = std::make_shared<Comparison>(
            a, b,
            std::array{static_cast<float>(criterion.output(sides[0])),
                       static_cast<float>(criterion.output(sides[1]))});
      }
    }
    return best;
  }
};

}  // namespace

int main() try {
  // The label says whether most of three pairs are in order, which stumps learn poorly.
  std::mt19937 random(1);
  std::vector<float> values(std::size_t{1000} * 6);
  for (float& value : values) value = static_cast<float>(random() % 1000);
  std::vector<int> labels;
  for (std::size_t at = 0; at < values.size(); at += 6) {
    int in_order = 0;
    for (const std::size_t pair : {at, at + 2, at + 4})
      in_order += values[pair] < values[pair + 1] ? 1 : 0;
    labels.push_back(in_order / 2);
  }
  const FeatureMatrix features = FeatureMatrix::from_rows(values, 6);
  FixedSamples samples(features, labels);

  const FitResult result =
      fit(samples, {.custom_learner = std::make_shared<ComparisonLearner>(), .rounds = 10});
  const Classifier loaded =
      parse_classifier(format_classifier(result.classifier), {{"comparison", Comparison::load}});
  const double error = evaluate(loaded, features, labels).error;
  std::cout << "error after saving and loading: " << error << '\n';
  return error < 0.01 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
