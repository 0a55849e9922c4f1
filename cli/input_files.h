#pragma once

// The pictures and videos that a command goes through, and the names of what it makes of them.

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "base/system_calls.h"

namespace haarvest::cli {

struct InputFile {
  std::filesystem::path source;
  std::string shown;           ///< For results and messages: an address has lost its password.
  std::filesystem::path name;  ///< Its path within its folder; for a stream or camera, a word.
  bool video = false;

  static InputFile of(const std::filesystem::path& source);
};

/// Names those of the pictures that have more pages than the one that is read.
void say_unread_pages(const std::vector<std::filesystem::path>& pictures);

/// The same for a folder of pictures, with a count of its other files; or for one file.
void say_unread(const std::filesystem::path& source);

/// Whether `file`, found in `input`, was written by an earlier run into a `folder` inside that.
bool is_earlier_output(const std::filesystem::path& file, const std::filesystem::path& input,
                       const std::filesystem::path& folder);

/// An input that is read twice, and must be the same both times.
class UnchangedFile {
 public:
  explicit UnchangedFile(std::filesystem::path file);

  /// Throws Error if it was written to or replaced since.
  void require_same() const;
  [[noreturn]] void reject() const;

 private:
  std::filesystem::path file_;
  FileStamp stamp_;
};

/// Gives out names that differ from each other.
class UniqueNames {
 public:
  /// `wanted`, or else the same with -2, -3 and so on before its extension.
  std::filesystem::path take(const std::filesystem::path& wanted);

 private:
  std::set<std::string> taken_;  ///< In lower case, for file systems that ignore it.
};

}  // namespace haarvest::cli
