#pragma once

#include "model/branch.h"

namespace haarvest {

/// The chance that a proposal with this score is an object.
double confidence_of(const Calibration& calibration, double score);

/// Appends a proposal as a detection, in pixels and with the score that users see. Other classes
/// that the object may well have follow it, with confidences held under the model's threshold.
void add_detections(const Cascade& model, const Branch& branch, const Proposal& proposal,
                    std::vector<Detection>& detections);

}  // namespace haarvest
