#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "haarvest/classifier.h"

namespace haarvest {

/// How classes map to the yes-or-no questions of a classifier's sequences, and scores back again.
class ClassLayout {
 public:
  ClassLayout(std::size_t classes, Multiclass multiclass);

  std::size_t class_count() const { return classes_; }
  std::size_t sequence_count() const { return direct_ ? 1 : sides_.size(); }
  /// Questions per sample in each sequence.
  std::size_t width() const { return direct_ ? classes_ : 1; }

  /// +1 or -1 for a sample of this class, or 0 if the question does not concern it.
  int answer(std::size_t sequence, std::size_t question, int label) const;

  /// A sample's score for each class, from each sequence's scores on all samples.
  void class_scores(std::span<const std::vector<double>* const> sequence_scores, std::size_t sample,
                    std::span<double> scores) const;

  /// The best class of every sample; the first on a tie.
  std::vector<int> decide(std::span<const std::vector<double>* const> sequence_scores) const;

 private:
  static constexpr int kRest = -1;
  std::size_t classes_;
  bool direct_;
  std::vector<std::pair<int, int>> sides_;  ///< The classes that mean no and yes.
};

}  // namespace haarvest
