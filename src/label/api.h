#pragma once

#include <string>

#include "label/assistant.h"

namespace haarvest::label {

struct Reply {
  int status = 200;
  std::string type;
  std::string body;
  bool is_immutable = false;  ///< The browser may keep it, and need not ask again.
};

/// What the page may ask, apart from how it is asked. A GET never changes labels. `path` is what
/// follows the token. Throws Error for a request that cannot be met.
Reply answer(Store& store, Assistant& assistant, bool is_post, const std::string& path,
             const std::string& body);

}  // namespace haarvest::label
