#pragma once

#include "propose/deep/proposer.h"

namespace haarvest::deep {

inline constexpr int kPyramidLevels = 2;
/// The least size that it searches for unless it is asked, in pixels.
inline constexpr int kPyramidLeastSize = 12;

/// A backbone that was tuned to one kind of object, and its head. They run on the picture and on
/// ever smaller copies, and so find the object at any size. It needs no trees.
struct DeepPyramid {
  Network backbone;
  Network head;

  static int weak_count() { return 0; }
  bool operator==(const DeepPyramid&) const = default;
};

/// A network is checked as it is made.
inline void validate(const DeepPyramid& /*pyramid*/) {}
/// It has no thresholds.
inline DeepPyramid stricter(DeepPyramid pyramid, double /*spreads*/) { return pyramid; }

/// By how much the largest copy is enlarged, for objects from this size, or 0 for the usual.
double finest_scale(double least_size);

/// A proposal from every cell that sees an object of about these sizes, however faintly.
std::vector<Proposal> propose(const DeepPyramid& pyramid, const Octaves& picture, SizeRange sizes);

/// Looks again round each box, at the sizes that the head knows best. Its box and log odds become
/// the means of all the looks.
void refine(const DeepPyramid& pyramid, const Octaves& picture, std::span<Proposal> proposals);

}  // namespace haarvest::deep
