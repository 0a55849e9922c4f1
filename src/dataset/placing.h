#pragma once

#include "dataset/description.h"

namespace haarvest {

/// Gives a split to each of the set's pictures that only the labelling page has labelled. It reads
/// every label file, and must come before apply_precedence if there is any store.
void place_stored_pictures(SetDescription& description, PictureFinder& finder,
                           label::Stores& stores);

}  // namespace haarvest
