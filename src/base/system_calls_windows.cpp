#include <fcntl.h>
#include <io.h>
#include <process.h>
#include <share.h>
#include <sys/stat.h>

#include <cerrno>

#include "base/system_calls.h"

namespace haarvest {

namespace fs = std::filesystem;

int process_id() { return _getpid(); }

/// Nothing is cleared up after another process here.
bool is_running(int /*process*/) { return true; }

FileStamp stamp_of(const fs::path& file) {
  struct _stat64 status{};
  if (_wstat64(file.c_str(), &status) != 0) return {};
  return {status.st_ctime, status.st_size, status.st_mtime};
}

bool may_read(const fs::path& file) { return _waccess(file.c_str(), 4) == 0; }

bool may_write(const fs::path& file) { return _waccess(file.c_str(), 2) == 0; }

int open_to_read(const fs::path& file) {
  return _wopen(file.c_str(), _O_RDONLY | _O_BINARY | _O_NOINHERIT);
}

std::FILE* open_to_write(const fs::path& file, bool at_end) {
  return _wfopen(file.c_str(), at_end ? L"ab" : L"wb");
}

std::FILE* open_nameless(const fs::path& folder) {
  std::wstring name = (folder / "haarvest-XXXXXX").wstring();
  return _wmktemp(name.data()) != nullptr ? _wfopen(name.c_str(), L"w+bD") : nullptr;
}

bool flush_to_disk(std::FILE* file) { return _commit(_fileno(file)) == 0; }

/// A new file takes its access rights from its folder.
void inherit_access(const fs::path& /*file*/, const fs::path& /*replaced*/) {}

void remove_in_signal_handler(const wchar_t* file) noexcept { _wunlink(file); }

/// The file is opened for this process alone, and the system removes it when it is closed.
int lock_file(const fs::path& file) {
  const int descriptor = _wsopen(file.c_str(), _O_RDWR | _O_CREAT | _O_TEMPORARY | _O_NOINHERIT,
                                 _SH_DENYRW, _S_IREAD | _S_IWRITE);
  if (descriptor < 0 && errno == EACCES) errno = may_write(file) ? EWOULDBLOCK : EACCES;
  return descriptor;
}

void unlock_and_remove(const fs::path& /*file*/, int descriptor) { _close(descriptor); }

}  // namespace haarvest
