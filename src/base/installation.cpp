#include "base/installation.h"

#include <dlfcn.h>

namespace haarvest {

namespace fs = std::filesystem;

fs::path library_folder() {
  static const fs::path kFolder = [] {
    Dl_info library{};
    dladdr(&kFolder, &library);
    std::error_code ignored;
    return fs::weakly_canonical(library.dli_fname, ignored).parent_path();
  }();
  return kFolder;
}

std::optional<fs::path> bundled(const fs::path& name) {
  // The library lies in the Python package's own folder.
  std::error_code ignored;
  fs::path file = library_folder() / name;
  if (!fs::exists(library_folder() / "__init__.py", ignored) || !fs::exists(file, ignored))
    return std::nullopt;
  return file;
}

}  // namespace haarvest
