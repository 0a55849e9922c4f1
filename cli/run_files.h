#pragma once

#include <filesystem>
#include <functional>

#include "haarvest/cascade.h"

namespace haarvest::cli {

/// Where a long run keeps its work, so that being killed loses little and harms nothing.
struct RunFiles {
  using ReadProvenance = std::function<Provenance(const std::filesystem::path&)>;

  /// Throws now if the output could not be written later.
  RunFiles(const std::filesystem::path& target, const ReadProvenance& read);

  /// Once the finished model is saved.
  void clean_up() const;

  std::filesystem::path output;
  /// The model so far: the output itself, unless something finished is there, and else
  /// NAME.partial.EXT.
  std::filesystem::path so_far;
  std::filesystem::path checkpoint;
};

}  // namespace haarvest::cli
