#pragma once

#include "haarvest/train.h"
#include "train/corpus/corpus.h"

namespace haarvest {

/// What would improve a model that has been judged. Unless it is good, the likeliest cause comes
/// first, which is `own_cause` if the trainer has one and the figures show none.
std::vector<std::string> advise(const Corpus& corpus, const TrainOptions& options,
                                const TrainResult& result, ProgressMonitor& monitor,
                                const std::string& own_cause = {});

}  // namespace haarvest
