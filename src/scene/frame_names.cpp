#include "scene/frame_names.h"

#include <algorithm>

#include "base/format.h"

namespace haarvest {
namespace {

constexpr std::string_view kFrameWord = "-frame-";
constexpr std::size_t kLeastDigits = 6;

}  // namespace

std::string frame_file_name(const std::filesystem::path& video, std::size_t number,
                            std::size_t frames) {
  return fmt::format("{}{}{:0{}}.jpg", video.stem().string(), kFrameWord, number,
                     std::max(std::to_string(frames).size(), kLeastDigits));
}

std::string video_of_frame(const std::filesystem::path& picture) {
  const std::string stem = picture.stem().string();
  const std::string start = stem.substr(0, stem.find_last_not_of("0123456789") + 1);
  if (!start.ends_with(kFrameWord) || start == stem) return {};
  return start.substr(0, start.size() - kFrameWord.size());
}

}  // namespace haarvest
