#pragma once

#include "haarvest/train.h"

namespace haarvest {

/// What decides which trainer runs. The trainer resolves the rest of the options.
struct TrainPlan {
  FeatureType features = FeatureType::kHaar;
  Method method = Method::kWaldBoost;
  TrainOptions given;  ///< As the caller gave them, and each within its range.
  std::string reason;  ///< Why a Haar cascade was chosen, if the caller named no features.
};

/// Whether most of the annotated pictures are cut out round their objects.
bool are_crops(const TrainingData& data);

/// The one place where the family and the method are inferred. Throws OptionError.
TrainPlan plan_training(const TrainingData& data, const TrainOptions& options);

}  // namespace haarvest
