#pragma once

#include <filesystem>
#include <vector>

#include "dataset/listings.h"

namespace haarvest {

struct SetListing {
  std::vector<Listing> listings;  ///< One for each picture that has labels, finished or not.
  SceneSet set;                   ///< Without scenes.
};

/// All the splits of a folder, for the labelling page. The listings borrow from `stores`.
SetListing list_set(const std::filesystem::path& folder, const HeaderReader& read_header,
                    label::Stores& stores);

}  // namespace haarvest
