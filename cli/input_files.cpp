#include "input_files.h"

#include "base/addresses.h"
#include "base/errors.h"
#include "base/text.h"
#include "console.h"
#include "dataset/folders.h"
#include "haarvest/media.h"
#include "output.h"
#include "video.h"

namespace haarvest::cli {

namespace fs = std::filesystem;

InputFile InputFile::of(const fs::path& source) {
  return {source, without_secrets(source.string()),
          is_stream(source) && !camera_number(source) ? "stream" : source.filename(),
          is_video(source)};
}

void say_unread_pages(const std::vector<fs::path>& pictures) {
  const std::string note = note_on_pages(pictures, read_picture_header);
  if (!note.empty()) say(note);
}

void say_unread(const fs::path& source) {
  std::vector<std::string> notes;
  say_unread_pages(fs::is_directory(source) ? pictures_in(source, &notes) : std::vector{source});
  for (const std::string& note : notes) say(note);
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

}  // namespace haarvest::cli
