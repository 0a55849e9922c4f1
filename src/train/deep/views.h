#pragma once

#include "evaluate/matching.h"
#include "train/channels/branch_data.h"

namespace haarvest::deep {

/// The share of samples that are turned only so far that their boxes stay exact.
inline constexpr double kKeepingBoxes = 0.7;

struct ViewObject {
  ExactBox box;  ///< In the view's pixels, and cut to it.
  int class_index = 0;
};

/// A part of a training picture, turned, relit and scaled much as the deep proposer will see it.
struct ViewLabels {
  std::vector<ViewObject> objects;
  std::vector<ExactBox> ignored;  ///< Also objects that lie mostly outside.
  bool gives_negatives = true;
};

/// Where a view is taken.
struct ViewPlace {
  std::size_t picture = 0;
  const channels::Instance* focus = nullptr;  ///< If set, the view shows this object.
};

/// In order of picture. Some show an object, so that rare classes come up often.
std::vector<ViewPlace> draw_view_places(const channels::BranchData& data, std::size_t count,
                                        Random random);

/// A view has at most so many pixels.
inline constexpr int kViewArea = 256 * 256;

/// `picture_size` is the proposer's.
ViewLabels render_view(const channels::BranchData& data, const Octaves& picture,
                       const ViewPlace& place, int picture_size, Random random,
                       channels::CellPixels& pixels);

}  // namespace haarvest::deep
