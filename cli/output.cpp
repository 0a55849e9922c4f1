#include "output.h"

#include <csv.h>

#include "base/errors.h"
#include "base/files.h"
#include "console.h"
#include "dataset/folders.h"
#include "haarvest/media.h"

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

Played play(const Playback& playback, const FrameWork& work) {
  const Played played = video_tools().play(playback, console(), [&](const Frame& frame) {
    std::vector<Mark> marks = work(frame);
    if (std::fflush(stdout) != 0) fail("cannot write to standard output");
    return marks;
  });
  end_progress();
  return played;
}

void say_unread_pages(const std::vector<std::filesystem::path>& pictures) {
  const std::string note = note_on_pages(pictures, read_picture_header);
  if (!note.empty()) say(note);
}

void say_unread(const std::filesystem::path& source) {
  std::vector<std::string> notes;
  say_unread_pages(is_directory(source) ? pictures_in(source, &notes) : std::vector{source});
  for (const std::string& note : notes) say(note);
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
