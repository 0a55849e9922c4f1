#pragma once

// A split's label files, parsed, with each entry's picture found.

#include <span>
#include <string>
#include <vector>

#include "dataset/description.h"

namespace haarvest {

struct Listing : Entry {
  std::filesystem::path file;
  std::string key;  ///< The same for each spelling of the file's path.
  std::filesystem::path label_file;
  const label::Sheet* sheet = nullptr;  ///< If it is the labelling page's.
  /// It may show an object that has no box, and so nothing is learnt from it.
  bool unfinished = false;

  bool is_reviewed() const { return labelled && !model_labelled; }
};

/// As problems, or else as passed over, with a note.
void add_missing_pictures(const std::vector<std::string>& faults, bool are_problems, SceneSet& set);

/// Adds the classes that the files state, their paths, and any problems and notes to `set`.
/// `formats` gets the name of each format that labelled a picture. Where two formats label one, the
/// earlier of label_formats() counts.
std::vector<Listing> read_listings(const SetDescription& description,
                                   std::span<const SetSplit* const> splits, PictureFinder& finder,
                                   label::Stores& stores, SceneSet& set,
                                   std::vector<std::string>& formats);

}  // namespace haarvest
