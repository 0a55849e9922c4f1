#include "base/files.h"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <mutex>
#include <set>
#include <system_error>
#include <vector>

#include "base/errors.h"
#include "base/system_calls.h"
#include "base/text.h"

namespace haarvest {
namespace {

namespace fs = std::filesystem;

std::string last_error() { return std::generic_category().message(errno); }

/// These, such as /dev/stdout, must be written to and never replaced.
bool is_device_or_pipe(const fs::path& file) {
  std::error_code ignored;
  return fs::is_other(fs::status(file, ignored));
}

constexpr std::string_view kTemporaryStart = ".haarvest-";

/// Once for each folder, removes the temporary files and folders of processes that have ended.
void clear_leftovers(const fs::path& folder) {
  static std::mutex mutex;
  static std::set<fs::path> cleared;
  const std::scoped_lock hold(mutex);
  if (!cleared.insert(folder).second) return;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    const std::string name = entry->path().filename().string();
    if (!name.starts_with(kTemporaryStart) || name.find(".tmp") == std::string::npos) continue;
    const double process = parse_number(split(name, "-")[1]).value_or(0);
    std::error_code ignored;
    if (process >= 1 && process < 1e9 && !is_running(static_cast<int>(process)))
      fs::remove_all(entry->path(), ignored);
  }
}

/// The real file behind any symbolic link, with its folder made.
fs::path prepare_target(const fs::path& file) {
  std::error_code error;
  if (fs::is_directory(file, error) || !file.has_filename()) {
    fail("{}: is a folder; name a file to write", file.string());
  }
  fs::path target = fs::weakly_canonical(fs::absolute(file), error);
  if (!error) fs::create_directories(target.parent_path(), error);
  if (error) fail("{}: cannot create its folder: {}", file.string(), error.message());
  clear_leftovers(target.parent_path());
  // Renaming would get round the file's own protection.
  if (!may_write(target) && errno != ENOENT) {
    fail("{}: cannot write: {}", file.string(), last_error());
  }
  return target;
}

fs::path temporary_beside(const fs::path& target) {
  static std::atomic<unsigned> serial;
  return target.parent_path() / fmt::format("{}{}-{}.tmp", kTemporaryStart, process_id(), serial++);
}

/// The paths of temporary files, for a signal handler to read. Any beyond these are not removed.
using Slot = std::atomic<const fs::path::value_type*>;
std::array<Slot, 256> temporaries;

void remember(const fs::path& temporary) {
  for (Slot& slot : temporaries) {
    Slot::value_type vacant = nullptr;
    if (slot.compare_exchange_strong(vacant, temporary.c_str())) return;
  }
}

void forget(const fs::path& temporary) {
  for (Slot& slot : temporaries) {
    if (slot == temporary.c_str()) slot = nullptr;
  }
}

/// Sets errno if it fails.
bool rename_over(const fs::path& file, const fs::path& target) {
  std::error_code error;
  fs::rename(file, target, error);
  errno = error.default_error_condition().value();
  return !error;
}

/// It closes the file.
bool write_bytes(std::FILE* out, std::string_view bytes, bool durable) {
  if (out == nullptr) return false;
  const bool written = (bytes.empty() || std::fwrite(bytes.data(), bytes.size(), 1, out) == 1) &&
                       std::fflush(out) == 0 && (!durable || flush_to_disk(out));
  return std::fclose(out) == 0 && written;
}

[[noreturn]] void fail_to_write(const fs::path& file, const fs::path& temporary) {
  const std::string reason = last_error();
  std::error_code ignored;
  fs::remove(temporary, ignored);
  fail("{}: cannot write: {}", file.string(), reason);
}

}  // namespace

std::string read_file(const fs::path& file, std::size_t most_bytes) {
  const auto require_within_limit = [&](std::uintmax_t size) {
    if (size > most_bytes) {
      fail("{}: is larger than the limit of {} MB", file.string(), most_bytes >> 20U);
    }
  };
  std::error_code unknown;
  const std::uintmax_t size = fs::file_size(file, unknown);
  if (!unknown) require_within_limit(size);
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> in(gzdopen(open_to_read(file), "rb"), gzclose);
  if (!in) fail("{}: cannot open: {}", file.string(), last_error());
  std::string bytes;
  std::array<char, 1U << 16U> buffer{};
  for (int count = 0; (count = gzread(in.get(), buffer.data(), buffer.size())) > 0;) {
    try {
      if (bytes.empty() && !unknown) bytes.reserve(size);
      bytes.append(buffer.data(), static_cast<std::size_t>(count));
    } catch (const std::bad_alloc&) {
      fail("{}: there is not enough memory to read it", file.string());
    }
    require_within_limit(bytes.size());
  }
  int code = Z_OK;
  gzerror(in.get(), &code);
  if (code == Z_ERRNO) fail("{}: cannot read: {}", file.string(), last_error());
  if (code != Z_OK) fail("{}: the gzip data is damaged or cut short", file.string());
  return bytes;
}

void require_readable(const fs::path& file) {
  if (!may_read(file)) fail("{}: cannot open: {}", file.string(), last_error());
}

void write_file(const fs::path& file, std::string_view bytes) {
  if (is_device_or_pipe(file)) {
    if (!write_bytes(open_to_write(file, false), bytes, false)) fail_to_write(file, {});
    return;
  }
  const fs::path target = prepare_target(file);
  const fs::path temporary = temporary_beside(target);
  remember(temporary);
  std::FILE* out = open_to_write(temporary, false);
  if (out != nullptr) inherit_access(temporary, target);
  const bool written = write_bytes(out, bytes, true) && rename_over(temporary, target);
  forget(temporary);
  if (!written) fail_to_write(file, temporary);
}

void append_to_file(const fs::path& file, std::string_view bytes) {
  std::error_code absent;
  const std::uintmax_t length = fs::file_size(file, absent);
  if (write_bytes(open_to_write(file, true), bytes, true)) return;
  const std::string reason = last_error();
  fs::resize_file(file, absent ? 0 : length, absent);
  fail("{}: cannot write: {}", file.string(), reason);
}

PendingFile::PendingFile(const fs::path& file)
    : target_(prepare_target(file)),
      temporary_(temporary_beside(target_) += lower_extension(file)) {
  if (is_device_or_pipe(file))
    fail("{}: is a device or a pipe; name a file to write", file.string());
  require_writable(file);
  remember(temporary_);
}

PendingFile::~PendingFile() {
  std::error_code ignored;
  fs::remove(temporary_, ignored);
  forget(temporary_);
}

void PendingFile::commit() const {
  inherit_access(temporary_, target_);
  if (!rename_over(temporary_, target_)) fail_to_write(target_, temporary_);
}

PendingFolder::PendingFolder(const fs::path& folder) : folder_(folder) {
  std::error_code error;
  target_ = fs::weakly_canonical(fs::absolute(folder), error);
  if (!target_.has_filename()) target_ = target_.parent_path();
  const bool is_there = fs::is_directory(folder, error);
  if (!is_there && fs::exists(folder, error)) fail("{}: is a file; name a folder", folder.string());
  temporary_ = temporary_beside(prepare_target(is_there ? target_ / kTemporaryStart : target_));
  if (!fs::create_directory(temporary_, error))
    fail("{}: cannot write: {}", folder.string(), error.message());
}

PendingFolder::~PendingFolder() {
  std::error_code ignored;
  fs::remove_all(temporary_, ignored);
}

fs::path PendingFolder::place_for(const fs::path& name) const {
  std::error_code ignored;  // Writing the file then fails.
  fs::create_directories((temporary_ / name).parent_path(), ignored);
  return temporary_ / name;
}

void PendingFolder::write(const fs::path& name, std::string_view bytes) const {
  if (!write_bytes(open_to_write(place_for(name), false), bytes, false))
    fail_to_write(folder_ / name, {});
}

void PendingFolder::copy(const fs::path& source, const fs::path& name) const {
  require_readable(source);
  std::error_code error;
  if (!fs::copy_file(source, place_for(name), error))
    fail("{}: cannot write: {}", (folder_ / name).string(), error.message());
}

void PendingFolder::commit() const {
  if (temporary_.parent_path() != target_) {
    if (!rename_over(temporary_, target_)) fail_to_write(target_, {});
    return;
  }
  const std::vector<fs::path> parts(fs::directory_iterator(temporary_), fs::directory_iterator{});
  for (const fs::path& part : parts) {
    if (!is_vacant(target_ / part.filename()))
      fail("{}: is there already", (target_ / part.filename()).string());
  }
  for (const fs::path& part : parts) {
    if (!rename_over(part, target_ / part.filename())) fail_to_write(target_ / part.filename(), {});
  }
}

bool is_vacant(const fs::path& place) {
  std::error_code ignored;
  if (!fs::is_directory(place, ignored)) return !fs::exists(place, ignored);
  clear_leftovers(fs::canonical(place, ignored));
  return fs::is_empty(place, ignored);
}

void remove_temporary_files() noexcept {
  for (const Slot& slot : temporaries) {
    if (const Slot::value_type path = slot) remove_in_signal_handler(path);
  }
}

void require_writable(const fs::path& file) {
  if (is_device_or_pipe(file)) return;
  const fs::path temporary = temporary_beside(prepare_target(file));
  if (!write_bytes(open_to_write(temporary, false), "test", false)) fail_to_write(file, temporary);
  fs::remove(temporary);
}

std::string lower_extension(const fs::path& file) { return lower_case(file.extension().string()); }

}  // namespace haarvest
