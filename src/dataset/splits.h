#pragma once

// Dividing a set into its splits, and choosing among them.

#include <string_view>

#include "dataset/description.h"

namespace haarvest {

/// The pictures that a list without boxes names, by their paths or as Pascal VOC's ImageSets do.
SetSplit read_picture_list(const std::filesystem::path& list, PictureFinder& finder);
bool is_image_set(const std::filesystem::path& list);

/// Sets the description's splits: by the names of folders and files, or else by the lists in
/// ImageSets or in the folder itself.
void divide(SetSplit whole, SetDescription& set, PictureFinder& finder);

enum class Purpose : std::uint8_t { kTraining, kTesting };

struct SplitChoice {
  std::vector<const SetSplit*> splits;
  std::vector<std::string> notes;
};

/// Those that `name` asks for; without one, those that suit the purpose. Throws Error for none.
SplitChoice choose_splits(const SetDescription& set, std::string_view name, Purpose purpose);
/// Those that can be read.
std::vector<const SetSplit*> splits_for(const SetDescription& set, SplitRole role);
std::vector<std::string> names_of_splits(const SetDescription& set);

}  // namespace haarvest
