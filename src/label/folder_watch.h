#pragma once

#include <filesystem>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/stopwatch.h"
#include "base/system_calls.h"
#include "haarvest/dataset.h"

namespace haarvest::label {

/// Notices what other programs do to a set's pictures and label files. One thread at a time may
/// call it, but for `header_of`.
class FolderWatch {
 public:
  explicit FolderWatch(std::filesystem::path folder);

  /// Takes the folder's files as they are now, apart from its store.
  void accept();
  /// The same for files that lie elsewhere.
  void add(const std::vector<std::filesystem::path>& files);

  bool has_changed(const std::filesystem::path& file) const;
  /// Looks at every file, if that is quick. Where it is slow, it does so only now and then, and
  /// only if the caller `can_wait`.
  bool has_any_changed(bool can_wait);

  /// As read_picture_header, which it calls only once for a file that stays as it is.
  PictureHeader header_of(const std::filesystem::path& picture);

 private:
  using Stamps = std::unordered_map<std::string, FileStamp>;

  Stamps look();

  const std::filesystem::path folder_;
  Stamps inside_;
  Stamps outside_;
  double look_seconds_ = 0;
  Stopwatch since_look_;
  std::mutex mutex_;
  std::unordered_map<std::string, std::pair<FileStamp, PictureHeader>> headers_;
};

}  // namespace haarvest::label
