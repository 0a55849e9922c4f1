#pragma once

#include <functional>
#include <vector>

#include "haarvest/cascade.h"
#include "propose/integral/table_evaluator.h"

namespace haarvest {

/// A window that has passed the cascade so far.
struct Sample {
  GrayImage crop;
  bool held_out = false;  ///< From a picture that is kept for validation.
  double total = 0;       ///< Its running total after the last stage.
};

using Samples = std::vector<Sample>;

/// Calls `visit`, from several threads, with an evaluator that holds a group of the samples, and
/// the place of the group's first.
void evaluate_in_groups(const Samples& samples, const IntegralCascade& cascade,
                        const std::function<void(TableEvaluator&, std::size_t)>& visit);

/// Runs the stages from `first_stage` on, and drops the samples that they reject, or that are flat.
void keep_accepted(Samples& samples, const IntegralCascade& cascade, int first_stage);

std::vector<const Sample*> select(const Samples& samples, bool held_out);
std::vector<GrayView> crops_of(const std::vector<const Sample*>& first,
                               const std::vector<const Sample*>& second);

/// With fewer held-out samples than this, rates are measured on the training samples.
inline constexpr std::size_t kLeastValidating = 40;

}  // namespace haarvest
