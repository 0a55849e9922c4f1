#pragma once

#include <vector>

#include "haarvest/evaluate.h"

namespace haarvest {

/// Adds one scene's objects and candidates to the evaluation. `found` is ordered by score.
void match_scene(std::size_t scene, const std::vector<Detection>& found,
                 const std::vector<Rect>& objects, const std::vector<Rect>& ignored,
                 double min_overlap, Evaluation& evaluation);

std::vector<OperatingPoint> curve_of(std::vector<Candidate> candidates);

/// Whether a box belongs to an ignored region: it matches one, or lies mostly inside it.
bool is_ignored(const Rect& box, const std::vector<Rect>& ignored, double min_overlap);

}  // namespace haarvest
