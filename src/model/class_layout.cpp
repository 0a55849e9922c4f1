#include "model/class_layout.h"

#include <algorithm>
#include <cmath>

#include "base/parallel.h"

namespace haarvest {

ClassLayout::ClassLayout(std::size_t classes, Multiclass multiclass)
    : classes_(classes), direct_(classes > 2 && multiclass == Multiclass::kDirect) {
  const auto count = static_cast<int>(classes);
  for (int first = 0; first < count; ++first) {
    if (classes > 2 && multiclass != Multiclass::kOneAgainstOne) {
      sides_.emplace_back(kRest, first);
      continue;
    }
    for (int second = first + 1; second < count; ++second) sides_.emplace_back(first, second);
  }
}

int ClassLayout::answer(std::size_t sequence, std::size_t question, int label) const {
  const auto [no, yes] = sides_[direct_ ? question : sequence];
  if (label == yes) return 1;
  return no == kRest || label == no ? -1 : 0;
}

void ClassLayout::class_scores(std::span<const std::vector<double>* const> sequence_scores,
                               std::size_t sample, std::span<double> scores) const {
  if (classes_ == 2) {
    scores[1] = (*sequence_scores[0])[sample];
    scores[0] = -scores[1];
    return;
  }
  std::fill(scores.begin(), scores.end(), 0);
  for (std::size_t i = 0; i < sides_.size(); ++i) {
    const double score =
        direct_ ? (*sequence_scores[0])[sample * classes_ + i] : (*sequence_scores[i])[sample];
    const auto [no, yes] = sides_[i];
    if (no == kRest) {
      scores[yes] = score;
      continue;
    }
    const double tie_break = score / (1 + std::abs(score)) / (2 * static_cast<double>(classes_));
    scores[yes] += (score > 0 ? 1 : 0) + tie_break;
    scores[no] += (score > 0 ? 0 : 1) - tie_break;
  }
}

std::vector<int> ClassLayout::decide(
    std::span<const std::vector<double>* const> sequence_scores) const {
  std::vector<int> labels(sequence_scores[0]->size() / width());
  if (classes_ == 2) {
    std::transform(sequence_scores[0]->begin(), sequence_scores[0]->end(), labels.begin(),
                   [](double score) { return score > 0 ? 1 : 0; });
    return labels;
  }
  parallel_chunks(labels.size(), 2048, [&](std::size_t begin, std::size_t end) {
    std::vector<double> scores(classes_);
    for (std::size_t sample = begin; sample < end; ++sample) {
      class_scores(sequence_scores, sample, scores);
      labels[sample] =
          static_cast<int>(std::max_element(scores.begin(), scores.end()) - scores.begin());
    }
  });
  return labels;
}

}  // namespace haarvest
