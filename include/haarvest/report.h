#pragma once

// Self-contained HTML pages. Link haarvest::media.

#include <span>
#include <string>
#include <vector>

#include "haarvest/classifier.h"
#include "haarvest/evaluate.h"

namespace haarvest {

/// What each kind of error costs, a confusion matrix, recall by size, the curves, and a gallery of
/// every mistake. `scenes` are those that were evaluated; they are read again, on several threads.
std::string detection_report(const std::string& title, const Evaluation& evaluation,
                             const std::vector<Scene>& scenes, const PictureReader& read);

struct NamedEvaluation {
  std::string name;
  Evaluation evaluation;
};

/// Detectors that were evaluated on the same scenes and classes, side by side: their figures, their
/// curves, and for each the same diagnosis, with the objects that only another finds.
std::string comparison_report(const std::string& title, std::span<const NamedEvaluation> detectors,
                              const std::vector<Scene>& scenes, const PictureReader& read);

/// The errors round by round and the features that matter; with `evaluation`, which may be null,
/// its curve and confusion matrix too. `features` gives the features' names.
std::string classifier_report(const std::string& title, const Classifier& classifier,
                              const FeatureSource& features,
                              const ClassifierEvaluation* evaluation);

}  // namespace haarvest
