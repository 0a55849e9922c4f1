#pragma once

// A diagnosis in words, for `eval`, its report and `train`.

#include <functional>

#include "evaluate/diagnosis.h"

namespace haarvest {

/// Gives the file of a scene's picture.
using SceneNamer = std::function<std::string(std::size_t scene)>;

struct Cause {
  std::optional<ErrorKind> kind;  ///< Unset if even the costliest explains little.
  std::string what;               ///< A phrase: "loose boxes, which cost 4.1 points of mAP50".
  std::string remedy;             ///< Sentences.
};

/// "mAP50", or as the least overlap has it.
std::string map_name(const Evaluation& evaluation);

/// The kind of error that costs most, in one class that has objects or else in all. `what` also
/// names a close second.
Cause costliest_cause(const Evaluation& evaluation, const Diagnosis& diagnosis,
                      std::optional<int> class_index = std::nullopt);

/// Whether detections on the background cost a class much of what it lacks. If they do not, missing
/// boxes cannot be its main trouble.
bool suffers_from_background(const ErrorCosts& costs);

/// A phrase that blames missing boxes, or nothing. The evidence is that the detector finds nearly
/// all of the class's objects, and as surely many things without a box. One that is merely weak
/// misses objects too, and is less sure of its mistakes. `sure_share` is as for
/// likely_label_errors.
std::string blame_missing_boxes(const Evaluation& evaluation, const Diagnosis& diagnosis,
                                int class_index, const SceneNamer& file_of,
                                double sure_share = 0.5);

/// A few sentences on what holds the detector back, and what to do. Empty if it is good.
std::string advice_on(const Evaluation& evaluation, const Diagnosis& diagnosis,
                      const std::vector<Scene>& scenes);

}  // namespace haarvest
