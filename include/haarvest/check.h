#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "haarvest/train.h"

namespace haarvest {

struct DataSummary {
  std::size_t positive_pictures = 0;
  std::size_t ignored_regions = 0;
  std::vector<Size> boxes;  ///< Smallest first.
  Size window;  ///< What `train` would choose, unless one was given. Empty without boxes.
  std::size_t backgrounds = 0;
  std::int64_t background_pixels = 0;

  std::vector<std::string> problems;    ///< What `train` would refuse, each with its place.
  std::vector<std::string> duplicates;  ///< Pictures with the same pixels as an earlier one.
  std::vector<std::string> remarks;     ///< Boxes that overhang or are small, and the like.
  std::vector<GrayImage> examples;      ///< Objects from all over the set, in the window's shape.
};

/// Reads every picture, and never stops at a fault.
DataSummary check_data(const TrainingData& data, Size window = {},
                       const ProgressCallback& progress = {});

}  // namespace haarvest
