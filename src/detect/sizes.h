#pragma once

// Which sizes of object a search covers.

#include "model/branch.h"

namespace haarvest {

/// Throws OptionError for limits that leave the model no size.
void validate_sizes(const DetectOptions& options, const Cascade& model);

/// Limits within the model's sizes narrow each branch's. Limits beyond them mean that objects are
/// smaller or larger than in training, so every branch's range is stretched in proportion.
SizeRange sizes_to_search(const Cascade& model, const Branch& branch, const DetectOptions& options);

bool is_within_limits(const Rect& box, const DetectOptions& options);

/// The power of two by which a picture can be shrunk with the same windows searched.
int harmless_shrink(const Cascade& model, const DetectOptions& options);

}  // namespace haarvest
