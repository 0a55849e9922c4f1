#pragma once

#include <condition_variable>
#include <filesystem>
#include <mutex>
#include <string_view>
#include <thread>

#include "base/system_calls.h"

namespace haarvest::label {

/// Writes a folder's journal, and folds it into the store: at once while that is small, and
/// otherwise a little later, on a thread of its own. Any thread may call it.
class StoreWriter {
 public:
  explicit StoreWriter(std::filesystem::path folder);
  StoreWriter(const StoreWriter&) = delete;
  StoreWriter& operator=(const StoreWriter&) = delete;

  /// The records are on the disk when it returns. Otherwise it throws Error.
  void append(std::string_view records);
  /// It starts from the files as they are, and so keeps what other programs have done to them.
  void fold();

  /// Whether another program has changed the store since `accept`.
  bool was_changed() const;
  void accept();

 private:
  bool try_to_fold();
  void fold_when_due(const std::stop_token& stop);

  const std::filesystem::path folder_;
  std::mutex folding_;
  mutable std::mutex mutex_;  ///< For the journal, and for what follows.
  std::condition_variable_any wake_;
  FileStamp known_{};
  bool is_behind_ = false;
  std::jthread thread_;  ///< Last, so that it stops first.
};

}  // namespace haarvest::label
