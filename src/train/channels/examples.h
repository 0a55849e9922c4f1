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

/// Sorts the examples by picture, and cuts them into the table, each turned and relit at random.
/// The share `keeping_boxes` is turned only so that its box stays exact. Returns the change from
/// each box to its object's.
std::vector<float> cut_examples(const BranchData& data, std::vector<Example>& examples,
                                double keeping_boxes, Random random, StepTimer& timer,
                                SampleTable& table);

}  // namespace haarvest::channels
