#pragma once

#include "channels/cut.h"
#include "channels/trees.h"
#include "image/subpixels.h"
#include "propose/proposal.h"

namespace haarvest::channels {

/// What a box's whole width or height is in the box head's outputs.
inline constexpr int kCutBoxUnit = 2048;

/// Log odds under which the first cut drops a proposal, and under which later cuts are not made.
inline constexpr int kHopeless = -6 * kLogOddsUnit;
inline constexpr int kUnlikely = -2 * kLogOddsUnit;
/// The proposal's box is the least exact, so each later cut counts so many times as much.
inline constexpr int kLaterWeight = 4;

/// A refiner whose trees read the channels of a cut. Any head may be empty.
struct TreeHeads {
  Trees box_head;
  Trees score_head;
  Trees class_head;
  /// The box is cut out once for each of these, as `reorient` takes them, and refitted each time.
  std::vector<int> orientations;

  int weak_count() const { return box_head.size() + score_head.size() + class_head.size(); }
  bool operator==(const TreeHeads&) const = default;
};

/// Throws Error, naming the faulty part, unless the heads can run for so many classes.
void validate(const TreeHeads& heads, int classes);

/// The box after a change that was read off a cut in this orientation, cut to the picture. It may
/// then be empty.
Rect refitted(BoxChange change, int unit, const Rect& box, Size picture, unsigned orientation);
/// The same for one pass of a box head.
Rect refitted(const Trees& box_head, std::span<const std::int8_t> values, const Rect& box,
              Size picture, unsigned orientation = 0);

/// Cuts each box out several times, refitting it each time, and averages what the heads say. It
/// drops those of which the first cut leaves no doubt that they are no object.
void refine(const TreeHeads& heads, const Octaves& picture, std::vector<Proposal>& proposals);

}  // namespace haarvest::channels
