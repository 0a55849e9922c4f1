#pragma once

#include "haarvest/classifier.h"
#include "support.h"

namespace haarvest {

struct Toy {
  FeatureMatrix features;
  std::vector<int> labels;
};

/// Overlapping clouds in six dimensions, one for each class. `gap` is how far apart they lie.
inline Toy clouds(std::size_t rows, int classes, double gap, std::uint64_t seed) {
  constexpr int kColumns = 6;
  Random random(seed);
  std::vector<float> values;
  std::vector<int> labels;
  for (std::size_t row = 0; row < rows; ++row) {
    labels.push_back(static_cast<int>(row % classes));
    for (int column = 0; column < kColumns; ++column) {
      const bool shifted = (column + labels.back()) % classes == 0;
      values.push_back(static_cast<float>(random.bell() + (shifted ? gap : 0)));
    }
  }
  return {FeatureMatrix::from_rows(values, kColumns), labels};
}

inline FitResult fit_toy(const Toy& toy, const FitOptions& options,
                         const FitContext& context = {}) {
  FixedSamples samples(toy.features, toy.labels);
  return fit(samples, options, context);
}

inline double error_on(const Toy& toy, const Classifier& model) {
  return evaluate(model, toy.features, toy.labels).error;
}

}  // namespace haarvest
