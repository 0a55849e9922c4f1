#pragma once

#include "train/corpus/corpus.h"

namespace haarvest {

/// Finishes a channel model on the held-out pictures: it keeps the heads on deep channels that earn
/// their time, and sets the beliefs, calibrations and threshold. Fills in the result's model,
/// figures and quality, and says what it chose. If it is interrupted, the model is as far as it
/// got.
void measure(const Corpus& corpus, ProgressMonitor& monitor, TrainResult& result);

}  // namespace haarvest
