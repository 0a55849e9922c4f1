#pragma once

// Finding the files that label a set's pictures.

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "dataset/formats/formats.h"
#include "dataset/picture_finder.h"

namespace haarvest {

struct LabelFile {
  std::filesystem::path path;
  const LabelFormat* format = nullptr;
  std::optional<FoundPicture> picture;  ///< Its namesake, in a format with a file for each picture.
  bool by_entries = false;  ///< Only the entries that state a split's name belong to that split.
};

struct LabelSearch {
  std::vector<LabelFile> labels;
  /// Files that seem to hold labels but cannot be read, each with the reason.
  std::vector<std::string> unread;
};

/// The label files among those of a folder, told by their content.
LabelSearch labels_among(std::span<const std::filesystem::path> files, PictureFinder& finder);

/// Those that `detect --save-labels` wrote as COCO.
std::vector<LabelFile> proposals_among(std::span<const std::filesystem::path> files);

/// Each picture's own label file, beside it or in a folder of labels.
LabelSearch labels_of(std::span<const Scene> pictures, PictureFinder& finder);

/// The label files in `folder` or just above it that list some of these pictures.
LabelSearch lists_near(const std::filesystem::path& folder, std::span<const Scene> pictures,
                       PictureFinder& finder);

/// An Error names the file.
Labels read_labels(const LabelFile& file, const ClassNumbers& numbers, PictureFinder& finder);

/// What to say of a file that is in none of the formats.
std::string describe_unread(std::string_view text, const std::filesystem::path& file);

}  // namespace haarvest
