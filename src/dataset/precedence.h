#pragma once

// Which labels count, where a picture has several. The first of these that has the picture does:
//   1. the labelling page's store, if the picture was changed there, by the page or otherwise;
//   2. the set's other label files, in the order of label_formats();
//   3. the store's copy of what such files once said, if its split has none left;
//   4. a model's boxes, which wait for review once the page has been opened on the set.
// Whichever counts, the picture stays in its split.

#include <span>

#include "dataset/listings.h"

namespace haarvest {

/// Leaves the listings of these splits that count. Two versions of a label file are a problem.
void apply_precedence(std::vector<Listing>& listings, std::span<const SetSplit* const> splits,
                      Folders& folders, label::Stores& stores, SceneSet& set);

}  // namespace haarvest
