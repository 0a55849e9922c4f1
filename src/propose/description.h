#pragma once

// What `inspect` shows of a model.

#include <array>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "image/warp.h"

namespace haarvest {

struct ModelSummary {
  std::vector<std::pair<std::string, std::string>> lines;  ///< Each a name and its value.
  std::string table;  ///< Whole lines of text to come last, if any.
};

/// A filled convex shape.
struct FeatureShape {
  std::vector<Point> outline;  ///< In pixels of the drawn window.
  std::array<std::uint8_t, 3> rgb{};
};

/// One small picture of the window. Later shapes lie on top.
using FeatureTile = std::vector<FeatureShape>;

/// Tiles under one heading.
struct FeatureShelf {
  std::string title;
  std::vector<FeatureTile> tiles;
};

}  // namespace haarvest
