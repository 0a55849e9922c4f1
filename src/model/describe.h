#pragma once

#include "model/branch.h"

namespace haarvest {

/// "RBC", "jack, queen and king", or "the object".
std::string name_of(const std::vector<int>& chosen, const std::vector<std::string>& classes);

/// Throws `why_unfinished` as an Error.
void require_finished(const Cascade& model);

ModelSummary summary_of(const Cascade& model);

/// The size in which the model's features are drawn.
Size drawing_window(const Cascade& model);

/// The features that the model tests first. `per_row` tiles fit across the sheet.
std::vector<FeatureShelf> feature_drawing(const Cascade& model, int per_row);

}  // namespace haarvest
