#pragma once

#include "deep/backbone.h"
#include "propose/proposal.h"

namespace haarvest::deep {

/// A cell's outputs are its box, and then the log odds of each class. The box is the shift of its
/// centre across and down, in twice the cell's side, and the logarithms of its width and height, in
/// four times the side.
inline constexpr int kBoxOutputs = 4;
inline constexpr double kShiftCells = 2;
inline constexpr double kUsualBoxCells = 4;
inline constexpr double kGreatestLogSide = 4;
/// Its input's sides are multiples of this, so that every level's cells are whole.
inline constexpr int kInputBlock = stride_of(kLevels - 1);

/// A cell's box, within the subpixels that its map covers.
Rect box_of(const Map& map, std::size_t cell, Size extent);

/// Sums the levels from `levels - 1` down to `first_level`, with an output for each, finest first.
Architecture proposer_architecture(int classes, int first_level, int levels);

/// A head on the deep channels of the whole picture, for all of a model's classes.
struct DeepProposer {
  int picture_size = 0;  ///< The root of the area to which pictures are scaled.
  SizeRange sizes;       ///< Of the objects that it learnt, in pixels of that scaled picture.
  Network head;
  bool gives_cues = false;  ///< The trees then look only where it sees something.

  int levels() const { return static_cast<int>(head.architecture().inputs.size()); }
  int first_level() const {
    return levels() - static_cast<int>(head.architecture().outputs.size());
  }
  bool operator==(const DeepProposer&) const = default;
};

/// For each list of classes, a proposal from every cell that sees one of them, however faintly.
/// `frame` is the size of the picture of which this may be a part.
ProposalLists propose(const Network& backbone, const DeepProposer& proposer, const Octaves& picture,
                      Size frame, std::span<const std::span<const int>> class_lists);

}  // namespace haarvest::deep
