#pragma once

// The first blocks of MobileNetV3-Small (Howard and others, 2019), whose maps are deep channels.

#include <array>

#include "channels/cell_pixels.h"
#include "deep/network.h"

namespace haarvest::deep {

/// The channels of its maps, which follow blocks 3, 8 and 11. Each is a level.
inline constexpr std::array<int, 3> kLevelChannels{24, 48, 96};
inline constexpr int kLevels = kLevelChannels.size();
/// The pixels on a side of a level's cell. A cell of CellPixels has two.
constexpr int stride_of(int level) { return 8 << level; }

/// Its first layer reads, for each 2x2 pixels, three rows of four lumas that start a pixel above
/// and to the left, and then two rows of the blue and red of two cells, which start a cell away.
inline constexpr int kStemRows = 5;
inline constexpr int kStemRun = 4;

/// Up to so many levels. A `tuned` backbone has learnt to do without squeezing and excitation, so
/// that a cell depends only on what lies near it, and has a ReLU in its stem.
Architecture backbone_architecture(int levels, bool tuned = false);

/// Makes the first levels, as many as there is room for.
void compute_levels(const Network& backbone, const channels::CellPixels& pixels,
                    std::span<Map> levels);

}  // namespace haarvest::deep
