#pragma once

#include <optional>
#include <span>
#include <string>

#include "haarvest/media.h"
#include "media/raster.h"

namespace haarvest {

/// Labelled with its class's name, which may be empty, and its score.
Mark mark_of_detection(const Detection& found, bool is_confidence, const std::string& name,
                       int colour);
/// Labelled with its id and that name. It has its class's colour, or without a class its own.
Mark mark_of_track(const Detection& found, int id, const std::string& name,
                   std::optional<int> class_index);

/// On three bands, in the order kRgb or kBgr. The first mark lies on top.
void draw_marks(Raster& raster, std::span<const Mark> marks, ChannelOrder order);

}  // namespace haarvest
