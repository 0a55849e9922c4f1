#include "output.h"

#include <csv.h>

#include "base/errors.h"
#include "base/files.h"
#include "haarvest/media.h"
#include "video.h"

namespace haarvest::cli {
namespace {

bool starts_like_formula(std::string_view text) {
  return !text.empty() && std::string_view("=@+-\t\r").find(text[0]) != std::string_view::npos;
}

std::string quoted_if_needed(const std::string& text) {
  if (text.find_first_of(",;\"\r\n") == std::string::npos) return text;
  std::string quoted(csv_write(nullptr, 0, text.data(), text.size()), '\0');
  csv_write(quoted.data(), quoted.size(), text.data(), text.size());
  return quoted;
}

}  // namespace

std::string csv_text(std::string_view text) {
  // Labels such as -1, + and -ve call nothing, and programs must get them back as they were.
  const bool harmless = (text.starts_with('+') || text.starts_with('-')) &&
                        text.find_first_of("(|!") == std::string_view::npos;
  return quoted_if_needed((starts_like_formula(text) && !harmless ? "'" : "") + std::string(text));
}

std::string csv_path(const std::filesystem::path& path) {
  return quoted_if_needed((starts_like_formula(path.native()) ? "./" : "") + path.string());
}

std::optional<OutputKind> read_mark(const std::filesystem::path& file) {
  return is_video(file) && lower_extension(file) != ".gif" ? video_tools().kind_of(file)
                                                           : kind_of_picture(file);
}

void protect(const SceneSet& set, Outputs& outputs) {
  for (const std::filesystem::path& file : set.files) outputs.protect(file);
  for (const Scene& scene : set.scenes) outputs.protect(scene.file);
}

void add_drawing(const std::filesystem::path& file, Outputs& outputs) {
  if (file.empty()) return;
  require_option(can_write_picture(file),
                 "{}: a picture's name must end in .png, .jpg, .bmp or .tif", file.string());
  outputs.add(file, OutputKind::kDrawing);
  require_writable(file);
}

}  // namespace haarvest::cli
