#pragma once

#include "model/branch.h"

namespace haarvest {

/// The logarithm of a box's size, from its area in square subpixels, in these parts of an octave.
inline constexpr int kLogSizeOctave = 32;
int log_size(std::int64_t area);

/// Those of the branch's least and greatest size.
std::pair<int, int> log_sizes(const Branch& branch);

/// That of the training pictures, from their area in pixels. If it is not known, no
/// picture is larger.
int log_picture_size(const Cascade& model);

/// The surest proposal says how much nearer the scene is than in training. Those whose sizes do not
/// suit such a scene lose some of their scores. There is a list for each of the model's branches.
void weigh_sizes(const Cascade& model, Size frame, std::span<std::vector<Proposal>> found);

// In log odds. The surest proposal is chosen with a bonus for each octave by which it exceeds the
// model's sizes, since a picture has far fewer large windows that could mislead. Doubt grows as
// fast.
inline constexpr int kLogOddsPerOctave = 2 * channels::kLogOddsUnit;
inline constexpr int kMostNearnessBonus = 3 * channels::kLogOddsUnit;
inline constexpr int kMostSizeDoubt = 2 * channels::kLogOddsUnit;
/// A proposal under this says nothing of the scene.
inline constexpr int kLeastTelling = -3 * channels::kLogOddsUnit / 2;

}  // namespace haarvest
