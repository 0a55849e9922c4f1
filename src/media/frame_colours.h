#pragma once

#include <map>
#include <vector>

#include "media/ffmpeg.h"

namespace haarvest {

/// What a player needs in order to show a video's values in their right colours.
struct FrameColours {
  /// That by which they were turned into red, green and blue.
  AVColorSpace matrix = AVCOL_SPC_BT470BG;
  AVColorPrimaries primaries = AVCOL_PRI_UNSPECIFIED;
  AVColorTransferCharacteristic transfer = AVCOL_TRC_UNSPECIFIED;
  std::optional<bool> top_field_first;  ///< Set for interlaced video, which a player smooths.
  /// How bright HDR video gets, and the display that it was made on.
  std::map<AVPacketSideDataType, std::vector<std::uint8_t>> brightness;
};

}  // namespace haarvest
