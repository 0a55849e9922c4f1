#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "dataset/label_search.h"
#include "dataset/set_config.h"
#include "dataset/split_names.h"
#include "dataset/store/stores.h"

namespace haarvest {

struct SetSplit {
  std::string name;  ///< Empty for what lies in no split.
  std::vector<LabelFile> labels;
  /// Those that lie in it or are listed for it, labelled or not.
  std::vector<Scene> pictures;
  /// Those that the labelling page has, and that none of its label files lists.
  std::vector<std::filesystem::path> stored_pictures;
  bool has_no_other_pictures = false;  ///< Then what its labels say of others is not read.
  std::vector<std::string> problems;
  std::string fault;  ///< Why it cannot be read at all.

  SplitRole role() const { return role_in(name); }
};

/// What a path holds, as far as can be told without parsing every label file.
struct SetDescription {
  std::filesystem::path source;
  std::vector<SetSplit> splits;
  bool is_crops = false;
  /// The folder whose pictures all belong to it. Empty for a file that lists its own.
  std::filesystem::path folder;
  std::filesystem::path vec_file;  ///< If it is one, there is nothing else.
  std::optional<SetConfig> config;
  std::vector<std::filesystem::path> lists;  ///< That were read to learn this.
  std::vector<std::string> notes;
};

SetDescription describe_set(const std::filesystem::path& source, Crops crops, PictureFinder& finder,
                            label::Stores& stores);

}  // namespace haarvest
