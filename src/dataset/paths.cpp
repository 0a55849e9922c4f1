#include "dataset/paths.h"

#include <algorithm>
#include <array>
#include <span>

#include "base/errors.h"
#include "base/files.h"
#include "base/text.h"

namespace haarvest {
namespace {

namespace fs = std::filesystem;

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

/// Follows `parts` from `folder`, taking a name in another case where it is the only such one.
std::optional<fs::path> follow_in_any_case(fs::path at, std::span<const std::string_view> parts) {
  for (const std::string_view part : parts) {
    std::error_code error;
    if (fs::exists(at / part, error)) {
      at /= part;
      continue;
    }
    const std::string wanted = lower_case(part);
    std::vector<fs::path> matches;
    for (const auto& entry : fs::directory_iterator(at.empty() ? "." : at, error)) {
      fs::path name = entry.path().filename();
      if (lower_case(name.string()) == wanted) matches.push_back(std::move(name));
    }
    if (matches.size() != 1) return std::nullopt;
    at /= matches.front();
  }
  return is_file(at) ? std::optional(at) : std::nullopt;
}

std::optional<fs::path> follow(fs::path at, std::span<const std::string_view> parts) {
  for (const std::string_view part : parts) at /= part;
  return is_file(at) ? std::optional(at) : std::nullopt;
}

}  // namespace

bool is_picture_name(const fs::path& name) {
  constexpr std::array<std::string_view, 17> kExtensions{
      ".jpg", ".jpeg", ".jpe", ".jfif", ".png",  ".bmp",  ".dib", ".pgm", ".ppm",
      ".pbm", ".pnm",  ".pam", ".tif",  ".tiff", ".webp", ".jp2", ".ras"};
  return std::find(kExtensions.begin(), kExtensions.end(), lower_extension(name)) !=
         kExtensions.end();
}

std::vector<fs::path> files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(
           folder, fs::directory_options::follow_directory_symlink, error);
       !error && entry != fs::recursive_directory_iterator(); entry.increment(error)) {
    const std::string name = entry->path().filename().string();
    std::error_code ignored;
    if (name.starts_with('.') || name == "__MACOSX") {
      entry.disable_recursion_pending();
    } else if (!entry->is_directory(ignored)) {
      files.push_back(entry->path());
    }
  }
  if (error) fail("{}: cannot list the folder: {}", folder.string(), error.message());
  std::sort(files.begin(), files.end());
  return files;
}

std::vector<fs::path> pictures_in(const fs::path& folder) {
  std::vector<fs::path> files = files_in(folder);
  std::erase_if(files, [](const fs::path& file) { return !is_picture_name(file); });
  return files;
}

std::optional<fs::path> find_listed(std::string_view written, const fs::path& list_folder) {
  if (is_file(list_folder / written)) return list_folder / written;
  const std::vector<std::string_view> all_parts = split(written, "/\\");
  const std::span<const std::string_view> parts = all_parts;
  if (parts.empty() || parts.size() > 64) return std::nullopt;
  if (auto found = follow(list_folder, parts)) return found;
  if (auto found = follow({}, parts)) return found;
  // A relative path may start above the list, as "neg/a.jpg" does in neg/bg.txt. Only an absolute
  // one may lose any folders: elsewhere a picture of the same name would be another picture.
  const bool absolute =
      written.starts_with('/') || written.starts_with('\\') || parts.front().ends_with(':');
  const fs::path home = fs::absolute(list_folder / "list").lexically_normal().parent_path();
  for (const auto& search : {follow, follow_in_any_case}) {
    for (std::size_t dropped = 0; dropped < parts.size(); ++dropped) {
      if (dropped > 0 && !absolute && parts[dropped - 1] != home.filename().string()) continue;
      if (auto found = search(list_folder, parts.subspan(dropped))) return found;
    }
  }
  return std::nullopt;
}

void add_listed_scene(std::string_view written, const fs::path& list_folder, Scene scene,
                      SceneSet& set) {
  const std::size_t problems = set.problems.size();
  for (const Annotation& box : scene.annotations) {
    if (box.ignored || (box.width > 0 && box.height > 0)) continue;
    set.problems.push_back(fmt::format("{}: a box of {}x{} is empty; correct it or remove it",
                                       scene.origin, box.width, box.height));
  }
  if (const auto file = find_listed(written, list_folder)) {
    scene.file = *file;
  } else {
    set.problems.push_back(
        fmt::format("{}: there is no picture '{}' beside the list or in the working directory; "
                    "correct the path or remove the entry",
                    scene.origin, written.substr(0, 300)));
  }
  if (set.problems.size() == problems) set.scenes.push_back(std::move(scene));
}

std::vector<Line> lines_of(std::string_view text) {
  require_plain_text(text);
  text = without_bom(text);
  std::vector<Line> lines;
  for (int number = 1; !text.empty(); ++number) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    const std::string_view line = trim(text.substr(0, end), " \t\f\v\x1A");
    if (!trim(line, " \t,;").empty() && !line.starts_with('#')) lines.push_back({number, line});
    text.remove_prefix(std::min(end + (text.substr(end).starts_with("\r\n") ? 2 : 1), text.size()));
  }
  return lines;
}

std::string place_of(const fs::path& file, int line) {
  return fmt::format("{}: line {}", file.string(), line);
}

}  // namespace haarvest
