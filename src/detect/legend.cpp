#include "haarvest/legend.h"

#include <algorithm>

#include "base/errors.h"

namespace haarvest {

Legend::Legend(const Detector& detector, std::vector<std::string> model_names)
    : model_names_(std::move(model_names)) {
  require_option(model_names_.empty() || model_names_.size() == detector.cascades().size(),
                 "there must be a name for each model, or none");
  for (const Cascade& model : detector.cascades()) {
    std::vector<std::string> names = model->classes;
    names_classes_ |= !names.empty();
    if (names.empty()) names = {model_names_.empty() ? "" : model_names_[places_.size()]};
    std::vector<int>& places = places_.emplace_back();
    for (const std::string& name : names) {
      places.push_back(
          static_cast<int>(std::find(classes_.begin(), classes_.end(), name) - classes_.begin()));
      if (places.back() == std::ssize(classes_)) classes_.push_back(name);
    }
    confidences_.push_back(model.gives_confidences());
  }
}

int Legend::class_of(const Detection& detection) const {
  return places_.at(detection.model).at(detection.class_index);
}

const std::string& Legend::name_of(const Detection& detection) const {
  return classes_[class_of(detection)];
}

bool Legend::is_confidence(const Detection& detection) const {
  return confidences_.at(detection.model);
}

bool Legend::gives_confidences() const {
  return std::count(confidences_.begin(), confidences_.end(), false) == 0;
}

}  // namespace haarvest
