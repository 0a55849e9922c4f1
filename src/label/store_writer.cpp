#include "label/store_writer.h"

#include <chrono>

#include "base/errors.h"
#include "base/files.h"
#include "base/stopwatch.h"
#include "dataset/store/journal.h"
#include "dataset/store/stores.h"

namespace haarvest::label {
namespace {

namespace fs = std::filesystem;

/// A store of up to so many bytes is written in about the time that the disk takes to answer.
constexpr std::uintmax_t kSmallStore = 100'000;
/// Between folds lie at least so many seconds, and so many times as long as the last one took.
constexpr double kLeastPause = 0.5;
constexpr double kPauseForEachSecond = 4;

}  // namespace

StoreWriter::StoreWriter(fs::path folder)
    : folder_(std::move(folder)),
      thread_([this](const std::stop_token& stop) { fold_when_due(stop); }) {}

void StoreWriter::append(std::string_view records) {
  {
    const std::scoped_lock hold(mutex_);
    append_to_file(folder_ / kJournalFile, records);
    is_behind_ = true;
  }
  std::error_code absent;
  if (fs::file_size(folder_ / kStoreFile, absent) > kSmallStore && !absent)
    return wake_.notify_one();
  try {
    fold();
  } catch (const Error&) {
    wake_.notify_one();  // The journal has the change meanwhile.
  }
}

void StoreWriter::fold() {
  constexpr int kMostTries = 5;
  const std::scoped_lock one_at_a_time(folding_);
  for (int tries = 0; tries < kMostTries; ++tries) {
    if (try_to_fold()) return;
  }
  fail("{}: another program keeps changing it", (folder_ / kStoreFile).string());
}

bool StoreWriter::try_to_fold() {
  const fs::path file = folder_ / kStoreFile;
  const fs::path journal = folder_ / kJournalFile;
  const FileStamp before = stamp_of(file);
  const StoreReading reading = read_store(folder_);
  const PendingFile pending(file);
  write_file(pending.temporary(), format_store(reading.labels, [&](const std::string& name) {
               return may_read(folder_ / name);
             }));

  const std::scoped_lock hold(mutex_);
  if (stamp_of(file) != before) return false;
  const FileStamp after = stamp_of(pending.temporary());
  pending.commit();
  if (known_ == before) known_ = after;
  std::string rest = fs::exists(journal) ? read_file(journal) : "";
  rest.erase(rest.rfind('\n') + 1).erase(0, reading.journal_bytes);
  is_behind_ = !rest.empty();
  std::error_code ignored;
  is_behind_ ? write_file(journal, rest) : void(fs::remove(journal, ignored));
  return true;
}

void StoreWriter::fold_when_due(const std::stop_token& stop) {
  std::chrono::duration<double> pause(kLeastPause);
  std::unique_lock hold(mutex_);
  while (wake_.wait(hold, stop, [&] { return is_behind_; })) {
    const bool has_caught_up = wake_.wait_for(hold, stop, pause, [&] { return !is_behind_; });
    if (stop.stop_requested()) return;
    if (has_caught_up) continue;
    hold.unlock();
    const Stopwatch watch;
    try {
      fold();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the last fold reports it.
    }
    pause = decltype(pause)(std::max(kLeastPause, kPauseForEachSecond * watch.seconds()));
    hold.lock();
  }
}

bool StoreWriter::was_changed() const {
  const std::scoped_lock hold(mutex_);
  return stamp_of(folder_ / kStoreFile) != known_;
}

void StoreWriter::accept() {
  const std::scoped_lock hold(mutex_);
  known_ = stamp_of(folder_ / kStoreFile);
}

}  // namespace haarvest::label
