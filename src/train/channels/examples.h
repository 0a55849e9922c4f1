#pragma once

#include <vector>

#include "channels/sample_table.h"
#include "train/channels/branch_data.h"

namespace haarvest::channels {

/// A box for the refiner to learn from.
struct Example {
  std::size_t picture = 0;
  Rect box;                          ///< In subpixels, inside the picture.
  const Instance* object = nullptr;  ///< The one that it lies on; null for a negative.
  int false_proposal = -1;           ///< The one that it was made from, if any.
};

/// With its place, size and shape changed by about the share `spread`, and cut to the picture.
Rect misplaced(const Rect& box, double spread, Size picture, Random& random);

/// Misplaced boxes on objects, that overlap them by `least_overlap` and no other object more.
std::vector<Example> draw_on_objects(const BranchData& data, std::size_t count, double spread,
                                     double least_overlap, Random random);

/// Negatives that no proposer is needed for: boxes that just miss an object or take in a part of
/// it, and as many of the objects' sizes that lie anywhere. There may be fewer than `count`.
std::vector<Example> draw_misses(const BranchData& data, std::size_t count, Random random);

/// So that a picture which is not kept in memory is read once for all its examples.
void sort_by_picture(std::vector<Example>& examples);

struct RenderedCut {
  Size box;                       ///< Once it is turned.
  std::array<float, 4> change{};  ///< From the box to its object's.
};

/// Cuts an example out of its picture, turned and relit at random. With the chance `keeping_boxes`
/// it is turned only so that its box stays exact.
RenderedCut render_cut(const BranchData& data, const Octaves& picture, const Example& example,
                       const std::function<Grid(const Rect&)>& grid_round, double keeping_boxes,
                       Random random, CellPixels& pixels);

/// Sorts the examples, and cuts them into the table. Returns their changes.
std::vector<float> cut_examples(const BranchData& data, std::vector<Example>& examples,
                                double keeping_boxes, Random random, StepTimer& timer,
                                SampleTable& table);

}  // namespace haarvest::channels
