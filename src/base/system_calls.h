#pragma once

// What the standard library cannot do with files. Those that fail set errno. There is a source
// file for POSIX and one for Windows.

#include <array>
#include <cstdint>
#include <cstdio>
#include <filesystem>

namespace haarvest {

int process_id();
bool is_running(int process);

/// It changes when a file is written or replaced, and is all 0 for a file that is not there.
using FileStamp = std::array<std::int64_t, 3>;
FileStamp stamp_of(const std::filesystem::path& file);

bool may_read(const std::filesystem::path& file);
bool may_write(const std::filesystem::path& file);

/// A descriptor, or -1.
int open_to_read(const std::filesystem::path& file);
std::FILE* open_to_write(const std::filesystem::path& file, bool at_end);
/// A new file to write and read, which goes when it is closed or the process ends.
std::FILE* open_nameless(const std::filesystem::path& folder);
bool flush_to_disk(std::FILE* file);

/// Gives a new file the owner and mode of the one that it will replace, as far as that is allowed.
void inherit_access(const std::filesystem::path& file, const std::filesystem::path& replaced);

void remove_in_signal_handler(const std::filesystem::path::value_type* file) noexcept;

/// Creates the file if need be, and gives a descriptor that holds its lock until the process ends.
/// It gives -1 for a failure, with EWOULDBLOCK if another holds the lock.
int lock_file(const std::filesystem::path& file);
void unlock_and_remove(const std::filesystem::path& file, int descriptor);

}  // namespace haarvest
