#pragma once

#include "haarvest/evaluate.h"
#include "model/branch.h"
#include "train/corpus/corpus.h"

namespace haarvest {

/// What a model finds in some of a run's pictures, by the path that `detect` and `eval` take. It
/// borrows the corpus.
class Trial {
 public:
  /// Of more than `most` pictures it takes an even sample. Running out of time cuts it short.
  Trial(const Corpus& corpus, const std::vector<std::size_t>& pictures, const Cascade& model,
        ProgressMonitor& monitor, std::size_t most = 1000, bool in_gray = false);

  /// What makes the scores of the model's branch with this number true confidences.
  Calibration calibration_of(const Cascade& model, std::size_t number) const;
  /// The model may have another calibration or threshold by now. Scenes are numbered as the corpus
  /// has them.
  Evaluation evaluate(const Cascade& model) const;

 private:
  const Corpus& corpus_;
  std::vector<std::pair<std::size_t, ProposalLists>> found_;
};

}  // namespace haarvest
