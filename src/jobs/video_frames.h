#pragma once

// The folder of a video's frames that the labelling page works on.

#include <filesystem>
#include <optional>

#include "jobs/observer.h"

namespace haarvest {

struct FrameFolder {
  std::filesystem::path path;
  bool is_partial = false;  ///< The video turned out to be cut off or damaged.
};

/// Makes the folder beside the video, or finds the one that an earlier run made, and says which.
/// Without a `count`, the video's length decides. Throws OptionError if anything else has its name.
FrameFolder frame_folder_of(const std::filesystem::path& video, std::optional<int> count,
                            int threads, Observer& observer);

}  // namespace haarvest
