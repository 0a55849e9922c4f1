#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace haarvest {

/// The whole file, unpacked if it is gzipped. Throws Error if it is unreadable or too large.
std::string read_file(const std::filesystem::path& file,
                      std::size_t most_bytes = std::size_t{4} << 30U);

/// Throws what read_file would for a file that cannot be opened.
void require_readable(const std::filesystem::path& file);

/// Creates the folder, and replaces the file in one step once all its bytes are on the disk. A
/// file that is replaced keeps its mode.
void write_file(const std::filesystem::path& file, std::string_view bytes);

/// Adds all the bytes to the end of a file and waits for the disk, or else adds none and throws.
void append_to_file(const std::filesystem::path& file, std::string_view bytes);

/// For a file that another library writes: it is made under a temporary name, with the same
/// extension, and takes its place only by `commit`. Otherwise it is removed.
class PendingFile {
 public:
  /// Creates the folder.
  explicit PendingFile(const std::filesystem::path& file);
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  ~PendingFile();

  const std::filesystem::path& temporary() const { return temporary_; }
  void commit() const;

 private:
  std::filesystem::path target_;
  std::filesystem::path temporary_;
};

/// The same for a folder's worth of files. Where the folder is there already, it gains them, and
/// nothing in it is replaced.
class PendingFolder {
 public:
  explicit PendingFolder(const std::filesystem::path& folder);
  PendingFolder(const PendingFolder&) = delete;
  PendingFolder& operator=(const PendingFolder&) = delete;
  ~PendingFolder();

  const std::filesystem::path& temporary() const { return temporary_; }
  /// `name` is a path within the folder. An Error gives the place that the file was meant for.
  void write(const std::filesystem::path& name, std::string_view bytes) const;
  void copy(const std::filesystem::path& source, const std::filesystem::path& name) const;
  void commit() const;

 private:
  std::filesystem::path place_for(const std::filesystem::path& name) const;

  std::filesystem::path folder_;  ///< As it was named.
  std::filesystem::path target_;
  std::filesystem::path temporary_;
};

/// Whether nothing is there, or a folder with nothing in it but what killed runs have left.
bool is_vacant(const std::filesystem::path& place);

/// Removes the files that write_file and PendingFile have not finished. For a signal handler.
/// Whatever is still left, as after SIGKILL, goes when another run first writes to that folder.
void remove_temporary_files() noexcept;

/// Throws now what write_file would throw later for a path that cannot be written.
void require_writable(const std::filesystem::path& file);

/// ".jpg" for "A.JPG".
std::string lower_extension(const std::filesystem::path& file);

}  // namespace haarvest
