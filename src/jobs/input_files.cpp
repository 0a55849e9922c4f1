#include "jobs/input_files.h"

#include <algorithm>

#include "base/addresses.h"
#include "base/errors.h"
#include "base/files.h"
#include "base/text.h"
#include "dataset/folders.h"
#include "haarvest/media.h"
#include "jobs/video_tools.h"

namespace haarvest {

namespace fs = std::filesystem;

std::optional<int> camera_number(const fs::path& source) {
  const std::string name = source.string();
  const bool digits = !name.empty() && name.find_first_not_of("0123456789") == std::string::npos;
  if (!digits || name.size() > 2 || fs::exists(source)) return std::nullopt;
  return std::stoi(name);
}

bool is_stream(const fs::path& source) {
  return source == "-" || !scheme_of(source.native()).empty() || camera_number(source);
}

bool is_video(const fs::path& source) {
  const std::vector<std::string_view> extensions = split(
      ".3gp .asf .avi .dv .flv .gif .h264 .h265 .hevc .m2ts .m4v .mjpeg .mjpg .mkv .mov .mp4 .mpeg "
      ".mpg .mts .mxf .ogv .ts .vob .webm .wmv .y4m");
  std::error_code ignored;
  return is_stream(source) ||
         (std::count(extensions.begin(), extensions.end(), lower_extension(source)) > 0 &&
          !fs::is_directory(source, ignored));
}

bool has_frames(const fs::path& source) {
  if (!is_video(source)) return false;
  return is_stream(source) || !is_picture_name(source) || read_picture_header(source).pages > 1;
}

InputFile InputFile::of(const fs::path& source) {
  InputFile input{source, without_secrets(source.string()),
                  is_stream(source) && !camera_number(source) ? "stream" : source.filename()};
  try {
    input.video = has_frames(source);
  } catch (const Error&) {
    input.video = false;  // It is named when its turn comes.
  }
  return input;
}

Picture read_for_search(const fs::path& file, const Detector& detector,
                        const DetectOptions& options) {
  return read_picture(file, detector.harmless_shrink(read_picture_header(file).size, options));
}

std::optional<OutputKind> read_mark(const fs::path& file) {
  return is_video(file) && lower_extension(file) != ".gif" ? video_tools().kind_of(file)
                                                           : kind_of_picture(file);
}

bool is_earlier_output(const fs::path& file, const fs::path& input, const fs::path& folder) {
  std::error_code ignored;
  fs::path inner = input;
  for (const fs::path& part : file.lexically_relative(input).parent_path()) {
    inner /= part;
    if (fs::equivalent(inner, folder, ignored)) return read_mark(file).has_value();
  }
  return false;
}

UnchangedFile::UnchangedFile(fs::path file) : file_(std::move(file)), stamp_(stamp_of(file_)) {}

void UnchangedFile::require_same() const {
  if (stamp_of(file_) != stamp_) reject();
}

void UnchangedFile::reject() const {
  fail("{}: has changed since it was searched, so no copy is written; wait until it is whole",
       file_.string());
}

fs::path UniqueNames::take(const fs::path& wanted) {
  fs::path name = wanted;
  for (int copy = 2; !taken_.insert(lower_case(name.string())).second; ++copy) {
    name.replace_filename(
        fmt::format("{}-{}{}", wanted.stem().string(), copy, wanted.extension().string()));
  }
  return name;
}

}  // namespace haarvest
