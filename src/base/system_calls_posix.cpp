#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>

#include "base/system_calls.h"

namespace haarvest {

namespace fs = std::filesystem;

int process_id() { return getpid(); }

bool is_running(int process) { return kill(process, 0) == 0 || errno != ESRCH; }

FileStamp stamp_of(const fs::path& file) {
  struct stat status{};
  if (stat(file.c_str(), &status) != 0) return {};
  std::error_code gone;
  return {static_cast<std::int64_t>(status.st_ino), status.st_size,
          static_cast<std::int64_t>(fs::last_write_time(file, gone).time_since_epoch().count())};
}

bool may_read(const fs::path& file) { return access(file.c_str(), R_OK) == 0; }

bool may_write(const fs::path& file) { return access(file.c_str(), W_OK) == 0; }

int open_to_read(const fs::path& file) { return open(file.c_str(), O_RDONLY | O_CLOEXEC); }

std::FILE* open_to_write(const fs::path& file, bool at_end) {
  return std::fopen(file.c_str(), at_end ? "ab" : "wb");
}

std::FILE* open_nameless(const fs::path& folder) {
  std::string name = (folder / "haarvest-XXXXXX").string();
  const int descriptor = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor < 0) return nullptr;
  unlink(name.c_str());
  return fdopen(descriptor, "w+b");
}

bool flush_to_disk(std::FILE* file) { return fsync(fileno(file)) == 0; }

void inherit_access(const fs::path& file, const fs::path& replaced) {
  struct stat old{};
  if (stat(replaced.c_str(), &old) != 0) return;
  if (chown(file.c_str(), old.st_uid, old.st_gid) != 0 &&
      chown(file.c_str(), -1, old.st_gid) != 0) {
    old.st_mode &= ~static_cast<mode_t>(S_IRWXG);  // It would be another group's.
  }
  chmod(file.c_str(), old.st_mode & 0777U);
}

void remove_in_signal_handler(const char* file) noexcept { unlink(file); }

int lock_file(const fs::path& file) {
  while (true) {
    const int descriptor = open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0) return -1;
    // Any other failure is a file system without locks, which is no reason to refuse the run.
    if (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      close(descriptor);
      errno = EWOULDBLOCK;
      return -1;
    }
    // The last holder may have removed the file between our opening and locking it.
    struct stat held{};
    struct stat named{};
    if (fstat(descriptor, &held) != 0 ||
        (stat(file.c_str(), &named) == 0 && named.st_ino == held.st_ino))
      return descriptor;
    close(descriptor);
  }
}

void unlock_and_remove(const fs::path& file, int descriptor) {
  unlink(file.c_str());
  close(descriptor);
}

}  // namespace haarvest
