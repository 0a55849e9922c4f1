#pragma once

#include <filesystem>
#include <functional>
#include <mutex>
#include <unordered_map>

#include "base/file_lock.h"
#include "dataset/set_listing.h"
#include "haarvest/train.h"
#include "label/folder_watch.h"
#include "label/store_writer.h"

namespace haarvest::label {

/// What the page shows, which is what `train` reads from the folder.
struct Shown {
  std::vector<std::string> classes;
  /// One for each picture. A picture keeps its place while the store is open, even if it goes.
  std::vector<Sheet> sheets;
  std::vector<bool> gone;  ///< For each of them.
  int changes = 0;         ///< Grows whenever any of this, or a picture, may have changed.
};

/// A folder's pictures and their labels. Every change is on the disk before it is in force. Any
/// number of threads may use one store, and a second store of the same folder is refused.
class Store {
 public:
  /// `proposals` are shown on the pictures for which the folder has no labels.
  explicit Store(const std::filesystem::path& folder, std::span<const Scene> proposals = {});

  const std::filesystem::path& folder() const { return folder_; }
  std::filesystem::path labels_file() const { return folder_ / kStoreFile; }
  /// On the folder as it was at first.
  const std::vector<std::string>& notes() const { return notes_; }
  std::size_t size() const;

  /// Takes in what other programs have done to the folder. Throws Error if they have damaged it.
  void refresh();
  /// With the picture's size. Throws Error if there is no such picture, or it cannot be read.
  Sheet sheet(std::size_t index);
  std::filesystem::path picture_file(std::size_t index) const;
  /// Calls `look` while nothing changes.
  void view(const std::function<void(const Shown&)>& look) const;
  /// As `train` would read the folder, but for its problems, which go to `problems`.
  TrainingData training_data(std::vector<std::string>& problems);

  /// Takes the status, boxes and any trial. False, with nothing changed, if the picture's revision
  /// or size is no longer the one that they were made from.
  bool update(std::size_t index, Sheet sheet);
  void add_class(const std::string& name);
  /// Giving it another class's name merges the two.
  void rename_class(const std::string& from, const std::string& to);
  /// Leaves everything in the labels file itself. Throws Error if it has to stay in the journal.
  void flush();

 private:
  /// Where a picture's sheet comes from.
  struct Source {
    std::filesystem::path label_file;
    std::vector<Box> stored_boxes;  ///< Before they were fitted to the picture.
  };

  // With the mutex held.
  std::vector<std::string> load();
  std::string take(std::size_t index, const Listing* listing, Size size,
                   const StoredLabels& stored);
  void refresh_around(std::size_t index);
  std::string spelling_of(const std::string& name) const;

  const std::filesystem::path folder_;
  const std::filesystem::path home_;  ///< The same, absolute.
  std::vector<Listing> proposals_;
  FileLock lock_;
  std::vector<std::string> notes_;
  mutable std::mutex mutex_;
  FolderWatch watch_;
  bool is_stale_ = false;  ///< The last load failed.
  Shown shown_;
  std::vector<Source> sources_;
  std::unordered_map<std::string, std::size_t> places_;
  StoreWriter writer_;
};

}  // namespace haarvest::label
