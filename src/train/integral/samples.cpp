#include "train/integral/samples.h"

#include "base/parallel.h"

namespace haarvest {

void evaluate_in_groups(const Samples& samples, const IntegralCascade& cascade,
                        const std::function<void(TableEvaluator&, std::size_t)>& visit) {
  parallel_chunks(
      samples.size(), 16 * TableEvaluator::kGroup, [&](std::size_t begin, std::size_t end) {
        TableEvaluator evaluator(cascade);
        std::vector<GrayView> crops;
        for (std::size_t first = begin; first < end; first += TableEvaluator::kGroup) {
          crops.clear();
          for (std::size_t i = first; i < std::min(first + TableEvaluator::kGroup, end); ++i)
            crops.push_back(samples[i].crop);
          evaluator.set_windows(crops);
          visit(evaluator, first);
        }
      });
}

void keep_accepted(Samples& samples, const IntegralCascade& cascade, int first_stage) {
  evaluate_in_groups(samples, cascade, [&](TableEvaluator& evaluator, std::size_t first) {
    const std::size_t count = evaluator.size();
    std::array<double, TableEvaluator::kGroup> totals{};
    std::array<double, TableEvaluator::kGroup> margins{};  // The least so far.
    std::array<float, TableEvaluator::kGroup> outputs{};
    for (std::size_t i = 0; i < count && first_stage > 0; ++i) totals[i] = samples[first + i].total;
    for (const Stage& stage : std::span(cascade.stages).subspan(first_stage)) {
      if (stage.restart) totals.fill(0);
      for (const WeakClassifier& weak : stage.weak) {
        evaluator.write_outputs(weak, outputs.data());
        for (std::size_t i = 0; i < totals.size(); ++i) totals[i] += outputs[i];
      }
      const double limit = stage.limit();
      for (std::size_t i = 0; i < totals.size(); ++i)
        margins[i] = std::min(margins[i], totals[i] - limit);
    }
    for (std::size_t i = 0; i < count; ++i) {
      samples[first + i].total = totals[i];
      if (margins[i] < 0 || evaluator.flat(i)) samples[first + i].crop = {};
    }
  });
  std::erase_if(samples, [](const Sample& sample) { return sample.crop.empty(); });
}

std::vector<const Sample*> select(const Samples& samples, bool held_out) {
  std::vector<const Sample*> chosen;
  for (const Sample& sample : samples) {
    if (sample.held_out == held_out) chosen.push_back(&sample);
  }
  return chosen;
}

std::vector<GrayView> crops_of(const std::vector<const Sample*>& first,
                               const std::vector<const Sample*>& second) {
  std::vector<GrayView> crops;
  for (const auto* part : {&first, &second}) {
    for (const Sample* sample : *part) crops.push_back(sample->crop);
  }
  return crops;
}

}  // namespace haarvest
