#include "binding.h"
#include "classify/options.h"

namespace haarvest::python {
namespace {

/// One row for each feature.
using Columns = nb::ndarray<const float, nb::ndim<2>, nb::c_contig, nb::device::cpu>;
template <typename Number>
using Numbers = nb::ndarray<const Number, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

FeatureMatrix matrix_of(const Columns& values, const std::vector<int>& category_counts) {
  std::vector<FeatureMatrix::Column> columns;
  for (std::size_t i = 0; i < values.shape(0); ++i) {
    const float* first = values.data() + i * values.shape(1);
    columns.push_back({{first, first + values.shape(1)}, category_counts.at(i)});
  }
  return FeatureMatrix(std::move(columns));
}

Classifier fit_classifier(const Columns& values, const std::vector<int>& category_counts,
                          const Numbers<int>& labels, const Numbers<double>& weights,
                          const nb::dict& keywords) {
  FitOptions options;
  Options(keywords).assign_to(describe(options));
  const nb::object nobody = nb::none();
  ViewObserver observer(nobody);
  const FitContext context{.on_round = [&](const FitProgress&) {
    observer.progress(std::nullopt, "");
    return !observer.cancelled();
  }};
  const FitResult result = observer.watch([&] {
    const FeatureMatrix features = matrix_of(values, category_counts);
    FixedSamples samples(features, {labels.data(), labels.data() + labels.size()},
                         {weights.data(), weights.data() + weights.size()});
    return fit(samples, options, context);
  });
  return result.classifier;
}

auto scores_of(const Classifier& classifier, const Columns& values,
               const std::vector<int>& category_counts, int threads) {
  return array_of<double, std::vector<double>>(
      released(
          [&] { return predict(classifier, matrix_of(values, category_counts), threads).scores; }),
      {values.shape(1), classifier->classes.size()},
      [](std::vector<double>& scores) { return scores.data(); });
}

}  // namespace

void bind_boosting(nb::module_& module) {
  nb::class_<Classifier>(module, "Classifier")
      .def_prop_ro("learners", [](const Classifier& c) { return c->learner_count(); })
      .def("scores", scores_of)
      .def("importances",
           [](const Classifier& classifier) {
             std::vector<std::pair<FeatureId, double>> gains;
             for (const FeatureUse& use : feature_importance(classifier))
               gains.emplace_back(use.feature, use.gain);
             return gains;
           })
      .def("__getstate__", format_classifier)
      .def("__setstate__", [](Classifier* self, const std::string& text) {
        new (self) Classifier(parse_classifier(text));
      });
  module.def("fit", fit_classifier);
}

}  // namespace haarvest::python
