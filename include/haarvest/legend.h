#pragma once

#include <string>
#include <vector>

#include "haarvest/detect.h"

namespace haarvest {

/// What a detector's results are called. Classes of one name are one class, in whichever model, and
/// a model that names no classes is a class under its own name.
class Legend {
 public:
  /// `model_names` has a name for each of the detector's models, or is empty.
  explicit Legend(const Detector& detector, std::vector<std::string> model_names = {});

  /// A name is empty only for models that have neither classes nor a name.
  const std::vector<std::string>& classes() const { return classes_; }
  /// Among `classes`.
  int class_of(const Detection& detection) const;
  const std::string& name_of(const Detection& detection) const;
  /// Whether any model names classes of its own.
  bool names_classes() const { return names_classes_; }
  const std::vector<std::string>& model_names() const { return model_names_; }
  bool is_confidence(const Detection& detection) const;
  /// Whether that holds for every model.
  bool gives_confidences() const;

 private:
  std::vector<std::string> model_names_;
  std::vector<std::string> classes_;
  std::vector<std::vector<int>> places_;  ///< In `classes_`, by model and then its own class.
  std::vector<bool> confidences_;         ///< By model.
  bool names_classes_ = false;
};

}  // namespace haarvest
