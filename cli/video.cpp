#include "video.h"

#include <algorithm>

#include "base/files.h"
#include "base/text.h"

namespace haarvest::cli {

std::optional<int> camera_number(const std::filesystem::path& source) {
  const std::string name = source.string();
  const bool digits = !name.empty() && name.find_first_not_of("0123456789") == std::string::npos;
  if (!digits || name.size() > 2 || std::filesystem::exists(source)) return std::nullopt;
  return std::stoi(name);
}

bool is_video(const std::filesystem::path& source) {
  const std::vector<std::string_view> extensions = split(
      ".3gp .asf .avi .dv .flv .gif .h264 .h265 .hevc .m2ts .m4v .mjpeg .mjpg .mkv .mov .mp4 .mpeg "
      ".mpg .mts .mxf .ogv .ts .vob .webm .wmv .y4m");
  std::error_code ignored;
  return camera_number(source) ||
         (std::count(extensions.begin(), extensions.end(), lower_extension(source)) > 0 &&
          !std::filesystem::is_directory(source, ignored));
}

std::vector<std::string>& program_arguments() {
  static std::vector<std::string> arguments;
  return arguments;
}

}  // namespace haarvest::cli
