#pragma once

// The proposer on channel features. docs/methods.md describes the method and docs/formats.md the
// arithmetic, which is all in integers.

#include "channels/trees.h"
#include "haarvest/image.h"
#include "propose/description.h"

namespace haarvest::channels {

/// Cells round the object in a window.
inline constexpr int kContext = 2;
/// A sequence may reject a window after each so many trees.
inline constexpr int kTreesPerCheckpoint = 4;
/// So that a total stays within 16 bits.
inline constexpr int kMostSequenceTrees = 512;
inline constexpr int kLargestSequenceLeaf = 63;

// What 1.0 is in each kind of output.
inline constexpr int kSequenceUnit = 128;
inline constexpr int kWindowBoxUnit = 1024;

/// Slides a window over colour and gradient channels, after Dollár's aggregated channel features.
struct ChannelCascade {
  Size object;  ///< In cells, without the context.
  Trees sequence;
  /// One for each checkpoint. A window whose total is under it is rejected.
  std::vector<std::int16_t> thresholds;
  Trees box_head;

  Size window() const { return {object.width + 2 * kContext, object.height + 2 * kContext}; }
  int weak_count() const { return sequence.size() + box_head.size(); }
  bool operator==(const ChannelCascade&) const = default;
};

/// Throws Error, naming the faulty part, unless the scan can run it without leaving its buffers or
/// overflowing a total.
void validate(const ChannelCascade& cascade);

/// With every threshold raised by `spreads` times the spread of objects' last totals. The first few
/// take that only in part.
ChannelCascade stricter(ChannelCascade cascade, double spreads);

/// A tile for each of the first `count` trees. A test's first cell is bright and its second dark,
/// in their channel's colour; an orientation is a stroke along the edge.
std::vector<FeatureTile> draw_tests(const ChannelCascade& cascade, int count, Size window);

}  // namespace haarvest::channels
