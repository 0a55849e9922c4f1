#pragma once

#include <string>
#include <vector>

#include "haarvest/train.h"
#include "train/corpus/corpus.h"

namespace haarvest {

/// The class with objects that the detector does worst on. There must be one.
const ClassEvaluation& weakest_class(const Evaluation& evaluation);

/// That of its weakest class.
Quality quality_of(const Evaluation& evaluation);
/// The same for the held-out pictures. If they lack a class, or are frames of a video that the
/// model learnt from, they can show that it falls short, but not that it is ready.
Quality quality_of(const Evaluation& evaluation, const Corpus& corpus);
/// The same from the share of held-out objects that it finds, where false detections are unknown.
Quality quality_of(double recall, const Corpus& corpus);

/// What a front end says at the end of a run that gave a model: why it stopped, the figures by
/// class, the verdict and the advice. `model` is where it was saved, if anywhere.
std::vector<std::string> closing_lines(const TrainResult& result, const std::string& model);

}  // namespace haarvest
