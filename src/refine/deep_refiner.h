#pragma once

#include "deep/backbone.h"
#include "propose/proposal.h"

namespace haarvest::deep {

/// Its first output is a map in which each cell votes on each edge: the logarithms of its four
/// weights, and then where it puts the edges, from its own centre.
inline constexpr int kVoteOutputs = 8;
inline constexpr double kVoteScale = 0.1;
/// Its second output is one cell: a further move of each edge, the log odds that the box is on an
/// object, and then each class's logit.
inline constexpr int kObjectOutput = 4;
inline constexpr int kFirstClassOutput = 5;
inline constexpr double kMoveScale = 0.05;

/// It reads so many levels. The third makes it no better.
inline constexpr int kRefinerLevels = 2;
/// A cut's cells on a side are a multiple of this.
inline constexpr int kCutBlock = stride_of(kRefinerLevels - 1);

/// The cut of so many cells on a side round a box, which is in subpixels.
channels::Grid grid_round(const Rect& box, int cut_cells);

Architecture refiner_architecture(int classes, int cut_cells);

/// A head on the deep channels of a cut, for all of a model's classes.
struct DeepRefiner {
  int cut_cells = 0;
  /// The box is cut out once for each of these, and refitted each time. 1 mirrors it.
  std::vector<int> orientations;
  Network head;

  bool operator==(const DeepRefiner&) const = default;
};

/// A cell near an edge of the box.
struct EdgeVoter {
  int cell = 0;
  float offset = 0;  ///< Of its centre from the edge, as a share of the box.
  float prior = 0;   ///< The logarithm of its weight before the head has a say.
};
/// For the left, top, right and bottom edge.
std::array<std::vector<EdgeVoter>, 4> edge_voters(int cut_cells);

/// What the refiner makes of a box, as a proposal for these classes.
Proposal refined(const Network& backbone, const DeepRefiner& refiner, const Octaves& picture,
                 const Rect& box, std::span<const int> classes, int class_count,
                 unsigned orientation);

}  // namespace haarvest::deep
