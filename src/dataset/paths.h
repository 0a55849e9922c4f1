#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "haarvest/dataset.h"

namespace haarvest {

/// By its extension, in any letter case.
bool is_picture_name(const std::filesystem::path& name);

/// The files in a folder and its subfolders, in name order, without hidden ones.
std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder);

/// Finds a file as a list names it: with either slash, relative to the list's folder or to the
/// working directory, in another letter case, or by the longest tail of a path that has gone stale.
std::optional<std::filesystem::path> find_listed(std::string_view written,
                                                 const std::filesystem::path& list_folder);

/// Adds the scene that a list names, or else the problem with it.
void add_listed_scene(std::string_view written, const std::filesystem::path& list_folder,
                      Scene scene, SceneSet& set);

struct Line {
  int number = 0;
  std::string_view text;
};

/// The lines that hold something, trimmed, without a BOM or # comments. Any line ending will do.
/// Throws Error for UTF-16 and for binary data.
std::vector<Line> lines_of(std::string_view text);

std::string place_of(const std::filesystem::path& file, int line);

}  // namespace haarvest
