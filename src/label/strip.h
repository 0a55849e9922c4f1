#pragma once

// What the page's strip of thumbnails shows. The page asks only for the part that is in view.

#include "base/json.h"
#include "label/store.h"

namespace haarvest::label {

/// The request has a filter of a `class` and a `status`, each of which may be "", the index of the
/// `current` picture or -1, and the `first` place and the `count` of the tiles that it wants. The
/// answer is a `Strip` of page/api.js.
Json strip_of(const Store& store, const JsonValue& request);

}  // namespace haarvest::label
