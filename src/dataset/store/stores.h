#pragma once

// Reading the labelling page's work, wherever it lies round a set's pictures.

#include <filesystem>
#include <map>
#include <unordered_map>

#include "dataset/folders.h"
#include "dataset/store/store_file.h"

namespace haarvest::label {

struct StoreReading {
  StoredLabels labels;
  std::size_t journal_bytes = 0;     ///< That were applied.
  std::vector<std::string> renamed;  ///< "a.jpg to b.jpg" for each sheet that followed its picture.
  /// The pictures that have other bytes than when they were labelled.
  std::vector<std::string> changed;
};

/// A folder's store with its journal; empty if it has neither. An Error names the file.
StoreReading read_store(const std::filesystem::path& folder);
bool has_store(const std::filesystem::path& folder);

/// The stores in and above the folders that it is asked about, each read once. All paths are as
/// Folders::absolute gives them.
class Stores {
 public:
  struct Found {
    const Sheet* sheet = nullptr;
    const std::filesystem::path* folder = nullptr;
  };

  /// Of several stores, that in which it was edited last. Its sheet is null if none has it.
  Found find(const std::filesystem::path& picture);
  /// Takes note of a store in this very folder, even if it has no sheets.
  void look_in(const std::filesystem::path& folder);
  /// The same for a store that is about to be made, if it is not there.
  void expect(const std::filesystem::path& folder);
  /// Those that `find` and `look_in` have met, by their folders.
  const std::map<std::filesystem::path, const StoreReading*>& in_use() const { return in_use_; }

 private:
  using Reading = std::pair<const std::filesystem::path, StoreReading>;

  /// The nearest comes first.
  const std::vector<const Reading*>& above(const std::filesystem::path& folder);

  std::map<std::filesystem::path, StoreReading> readings_;
  std::unordered_map<std::string, std::vector<const Reading*>> above_;
  std::map<std::filesystem::path, const StoreReading*> in_use_;
};

}  // namespace haarvest::label
