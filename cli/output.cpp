#include "output.h"

#include <csv.h>

#include "base/errors.h"
#include "base/files.h"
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

void require_other_file(const std::filesystem::path& output, const std::filesystem::path& input) {
  std::error_code ignored;
  require_option(!std::filesystem::equivalent(output, input, ignored),
                 "writing {} would replace an input; name another place", output.string());
}

void require_picture_output(const std::filesystem::path& file) {
  if (file.empty()) return;
  require_option(can_write_picture(file),
                 "{}: a picture's name must end in .png, .jpg, .bmp or .tif", file.string());
  require_writable(file);
}

}  // namespace haarvest::cli
