#pragma once

// The names of a video's frames as picture files. By them training knows pictures that are alike.

#include <filesystem>
#include <string>

namespace haarvest {

/// "clip-frame-000042.jpg". Those of a video with so many `frames` sort in the order of time.
std::string frame_file_name(const std::filesystem::path& video, std::size_t number,
                            std::size_t frames);

/// "clip" for such a picture, wherever it lies and whatever its format; "" for any other.
std::string video_of_frame(const std::filesystem::path& picture);

}  // namespace haarvest
