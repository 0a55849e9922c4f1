#include "dataset/folders.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "base/errors.h"
#include "base/files.h"
#include "base/text.h"
#include "haarvest/dataset.h"

namespace haarvest {
namespace {

namespace fs = std::filesystem;

bool is_hidden(std::string_view name) { return name.starts_with('.') || name == "__MACOSX"; }

/// `above` holds the folders that lead here, so that a link back to one of them is not followed.
void add_files(const fs::path& folder, std::set<fs::path>& above, std::vector<fs::path>& files) {
  std::error_code error;
  const auto [place, is_new] = above.insert(fs::canonical(folder, error));
  if (!is_new) return;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    if (is_hidden(entry->path().filename().string())) continue;
    std::error_code ignored;
    if (entry->is_directory(ignored)) {
      add_files(entry->path(), above, files);
    } else {
      files.push_back(entry->path());
    }
  }
  if (error) fail("{}: cannot list the folder: {}", folder.string(), error.message());
  above.erase(place);
}

bool has_word(std::string_view name, std::initializer_list<std::string_view> wanted) {
  const std::vector<std::string> words = words_in(name);
  return std::any_of(words.begin(), words.end(),
                     [&](const std::string& word) { return is_among(word, wanted); });
}

const std::string* choose(const std::unordered_map<std::string, std::vector<std::string>>& names,
                          std::string_view wanted) {
  const auto alike = names.find(lower_case(wanted));
  if (alike == names.end()) return nullptr;
  if (alike->second.size() == 1) return &alike->second.front();
  const auto exact = std::find(alike->second.begin(), alike->second.end(), wanted);
  return exact == alike->second.end() ? nullptr : &*exact;
}

}  // namespace

bool is_picture_name(const fs::path& name) {
  return is_among(lower_extension(name),
                  {".jpg", ".jpeg", ".jpe",  ".jfif", ".png",  ".bmp",  ".dib",  ".pgm",
                   ".ppm", ".pbm",  ".pnm",  ".pam",  ".tif",  ".tiff", ".webp", ".jp2",
                   ".ras", ".gif",  ".heic", ".heif", ".avif", ".jxl"});
}

std::vector<fs::path> files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  std::set<fs::path> above;
  add_files(folder, above, files);
  std::sort(files.begin(), files.end());
  return files;
}

std::string note_on_unread(const fs::path& folder, std::span<const fs::path> files) {
  std::map<std::string, std::size_t> counts;
  std::size_t total = 0;
  const fs::path* first = nullptr;
  for (const fs::path& file : files) {
    const std::string extension = lower_extension(file);
    const bool shows_nothing =
        is_among(extension, {".txt", ".xml",  ".json",  ".csv",  ".tsv",   ".yaml",   ".yml",
                             ".md",  ".db",   ".ini",   ".bat",  ".sh",    ".py",     ".lst",
                             ".dat", ".info", ".names", ".data", ".cache", ".journal"});
    if (shows_nothing || is_picture_name(file)) continue;
    ++counts[extension.empty() ? "without an extension" : extension];
    if (total++ == 0) first = &file;
  }
  if (first == nullptr) return {};
  std::vector<std::string> kinds;
  kinds.reserve(counts.size());
  for (const auto& [kind, count] : counts) kinds.push_back(fmt::format("{} {}", count, kind));
  return fmt::format("{}: passing over {} not named as a picture ({}), such as {}", folder.string(),
                     counted(total, "file that is", "files that are"), some_of(kinds),
                     first->filename().string());
}

std::string note_on_pages(std::span<const fs::path> pictures, const HeaderReader& read_header) {
  std::vector<std::string> names;
  for (const fs::path& file : pictures) {
    const bool may_have_pages = is_among(
        lower_extension(file), {".tif", ".tiff", ".gif", ".webp", ".heic", ".heif", ".avif"});
    try {
      const int pages = may_have_pages && read_header ? read_header(file).pages : 1;
      if (pages > 1) names.push_back(fmt::format("{} ({} pages)", file.string(), pages));
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it is reported when it is decoded.
    }
  }
  if (names.empty()) return {};
  return fmt::format(
      "Reading only the first page of {}. Save each page as a picture to have it read",
      some_of(names));
}

std::vector<fs::path> pictures_in(const fs::path& folder, std::vector<std::string>* notes) {
  std::vector<fs::path> files = files_in(folder);
  if (notes != nullptr) {
    if (std::string note = note_on_unread(folder, files); !note.empty()) notes->push_back(note);
  }
  std::erase_if(files, [](const fs::path& file) { return !is_picture_name(file); });
  return files;
}

fs::path common_folder(const fs::path& a, const fs::path& b) {
  const auto end = std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first;
  return end == a.end() ? a : std::accumulate(a.begin(), end, fs::path(), std::divides());
}

std::vector<std::string> words_in(std::string_view name) {
  std::string letters = lower_case(name);
  std::replace_if(letters.begin(), letters.end(), [](char c) { return c < 'a' || c > 'z'; }, ' ');
  const std::vector<std::string_view> words = split(letters);
  return {words.begin(), words.end()};
}

bool is_picture_folder_name(std::string_view name) {
  return has_word(name, {"images", "image", "img", "imgs", "jpegimages", "pngimages", "pictures",
                         "photos", "frames"});
}

bool is_label_folder_name(std::string_view name) {
  return has_word(name, {"labels", "label", "annotations", "annotation", "annots", "ann", "anns",
                         "xml", "xmls", "labeltxt"});
}

fs::path Folders::absolute(const fs::path& path) const {
  const fs::path whole = (working_folder_ / path).lexically_normal();
  return whole.has_filename() ? whole : whole.parent_path();
}

fs::path Folders::spelt_like(const fs::path& path, const fs::path& like) const {
  return like.is_absolute() || path.is_relative() ? path
                                                  : path.lexically_proximate(working_folder_);
}

const Folders::Listing& Folders::list(const fs::path& folder) {
  const auto [place, is_new] = listings_.try_emplace(folder.string());
  Listing& listing = place->second;
  if (!is_new) return listing;
  std::error_code error;
  for (fs::directory_iterator entry(folder.empty() ? "." : folder, error);
       !error && entry != fs::directory_iterator(); entry.increment(error)) {
    std::error_code ignored;
    (entry->is_directory(ignored) ? listing.subfolders : listing.files)
        .push_back(entry->path().filename().string());
  }
  std::sort(listing.files.begin(), listing.files.end());
  std::sort(listing.subfolders.begin(), listing.subfolders.end());
  for (const std::string& name : listing.files) {
    const std::string lower = lower_case(name);
    listing.files_by_name[lower].push_back(name);
    listing.files_by_stem[lower.substr(0, lower.rfind('.'))].push_back(name);
  }
  for (const std::string& name : listing.subfolders) {
    listing.subfolders_by_name[lower_case(name)].push_back(name);
  }
  std::erase_if(listing.files, is_hidden);
  std::erase_if(listing.subfolders, is_hidden);
  return listing;
}

std::optional<fs::path> Folders::subfolder(const fs::path& folder,
                                           std::span<const std::string_view> parts) {
  fs::path at = folder;
  for (const std::string_view part : parts) {
    if (part == ".") continue;
    if (part == "..") {
      at /= part;
      continue;
    }
    if (part.ends_with(':') && fs::path(part).has_root_name()) {  // A drive of Windows.
      at = fs::path(part) / "/";
      continue;
    }
    const std::string* name = choose(list(at).subfolders_by_name, part);
    if (name == nullptr) return std::nullopt;
    at /= *name;
  }
  return at;
}

std::optional<fs::path> Folders::file(const fs::path& folder,
                                      std::span<const std::string_view> parts) {
  if (parts.empty()) return std::nullopt;
  const std::optional<fs::path> home = subfolder(folder, parts.first(parts.size() - 1));
  const std::string* name = home ? choose(list(*home).files_by_name, parts.back()) : nullptr;
  return name == nullptr ? std::nullopt : std::optional(*home / *name);
}

std::vector<fs::path> Folders::files_with_stem(const fs::path& folder, std::string_view stem) {
  const ByLowerCase& by_stem = list(folder).files_by_stem;
  const auto alike = by_stem.find(lower_case(stem));
  if (alike == by_stem.end()) return {};
  // A.jpg and a.jpg may each have their own label file.
  std::vector<fs::path> exact;
  std::vector<fs::path> others;
  for (const std::string& name : alike->second) {
    (name.starts_with(stem) ? exact : others).push_back(folder / name);
  }
  exact.insert(exact.end(), others.begin(), others.end());
  return exact;
}

const std::vector<std::string>& Folders::file_names(const fs::path& folder) {
  return list(folder).files;
}

const std::vector<std::string>& Folders::subfolder_names(const fs::path& folder) {
  return list(folder).subfolders;
}

}  // namespace haarvest
