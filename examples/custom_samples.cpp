// A sample source that refills itself: WaldBoost drops the points that it has decided, and asks for
// new ones, so that it always learns from the hard part of an endless supply.

#include <iostream>
#include <random>

#include "haarvest/classifier.h"

namespace {

using namespace haarvest;

/// Points of a square, labelled by whether they lie inside a circle.
class Points final : public SampleSource, private FeatureSource {
 public:
  Points(std::size_t count, unsigned seed) : random_(seed), points_(count) {
    for (std::size_t i = 0; i < count; ++i) {
      labels_.push_back(static_cast<int>(i % 2));
      draw(i);
    }
  }

  const FeatureSource& features() const override { return *this; }
  std::span<const int> labels() const override { return labels_; }
  bool refill(std::span<const std::size_t> samples) override {
    for (const std::size_t sample : samples) draw(sample);
    refilled_ += samples.size();
    return true;
  }
  std::size_t refilled() const { return refilled_; }

 private:
  std::size_t sample_count() const override { return points_.size(); }
  std::size_t feature_count() const override { return 2; }
  float value(FeatureId feature, std::size_t sample) const override {
    return points_[sample][feature];
  }

  void draw(std::size_t sample) {
    auto& [x, y] = points_[sample];
    do {
      x = static_cast<float>(random_() % 20001) / 10000 - 1;
      y = static_cast<float>(random_() % 20001) / 10000 - 1;
    } while ((x * x + y * y < 0.6F) != (labels_[sample] == 1));
  }

  std::mt19937 random_;
  std::vector<std::array<float, 2>> points_;
  std::vector<int> labels_;
  std::size_t refilled_ = 0;
};

}  // namespace

int main() try {
  Points training(4000, 1);
  const Classifier model =
      fit(training,
          {.boost = {Boosting::kWald}, .rounds = 60, .wald_alpha = 0.01, .wald_beta = 0.01})
          .classifier;

  const Points fresh(20000, 2);
  const ClassifierEvaluation result = evaluate(model, fresh.features(), fresh.labels());
  std::cout << "drew " << training.refilled() << " more points; error " << result.error << " with "
            << result.learners_per_sample << " of " << model->learner_count()
            << " learners a point\n";
  return training.refilled() > 0 && result.error < 0.025 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
