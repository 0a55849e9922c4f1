#pragma once

#include "haarvest/evaluate.h"
#include "model/branch.h"
#include "train/corpus/corpus.h"
#include "train/judge/calibration.h"

namespace haarvest {

/// What a model finds in some of a run's pictures, by the path that `detect` and `eval` take. It
/// borrows the corpus.
class Trial {
 public:
  /// Of more than `most` pictures it takes an even sample. Running out of time cuts it short.
  Trial(const Corpus& corpus, const std::vector<std::size_t>& pictures, const Cascade& model,
        ProgressMonitor& monitor, std::size_t most = 1000, bool in_gray = false);

  /// Whether time ran out before the first picture.
  bool is_empty() const { return found_.empty(); }
  /// The model with the calibrations that make its scores true confidences, and with beliefs to
  /// suit if it has deep channels. It may lack some of the heads that were tried.
  Cascade calibrated(const Cascade& model) const;
  /// The model may have another calibration or threshold by now. Scenes are numbered as the corpus
  /// has them.
  Evaluation evaluate(const Cascade& model) const;

 private:
  /// Those of one branch's proposals, and the count of pictures with its objects.
  std::pair<std::vector<ScoredOutcome>, int> outcomes_of(const Cascade& model,
                                                         std::size_t number) const;

  struct Found {
    std::size_t picture = 0;
    ProposalLists by_branch;
  };

  const Corpus& corpus_;
  std::vector<Found> found_;
};

}  // namespace haarvest
