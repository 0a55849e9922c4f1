#pragma once

#include "evaluate/diagnosis.h"

namespace haarvest {

/// A place where the label is likelier to be wrong than the detector.
struct LabelError {
  enum class Kind {
    kNoBox,       ///< A sure detection where there is no label.
    kWrongClass,  ///< A sure detection of another class than the label's.
    kDuplicate,   ///< A second label on one object, which is therefore not found.
  };

  Kind kind = Kind::kNoBox;
  std::size_t index = 0;  ///< Of the candidate, or for a duplicate of the object.
};

/// In JSON, in the order of LabelError::Kind.
inline constexpr std::array kLabelErrorKeys{"no_box", "wrong_class", "duplicate"};

/// Duplicates come first, and then the surest. A detection is sure if it scores as well as the best
/// `sure_share` of its class's objects do. By default it must also reach the threshold, and the
/// share grows with the class's average precision, so that a weak detector accuses few labels.
std::vector<LabelError> likely_label_errors(const Evaluation& evaluation,
                                            const Diagnosis& diagnosis,
                                            std::optional<double> sure_share = std::nullopt);

}  // namespace haarvest
