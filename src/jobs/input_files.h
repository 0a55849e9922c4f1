#pragma once

// The pictures and videos that a job goes through, and the names of what it makes of them.

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/system_calls.h"
#include "haarvest/detect.h"
#include "haarvest/output_kind.h"

namespace haarvest {

/// The number, if that is all the name is and no file has it.
std::optional<int> camera_number(const std::filesystem::path& source);
/// Whether it is a camera number, an address or -, and so can be read only once.
bool is_stream(const std::filesystem::path& source);
/// Whether it is one of those, or a file named as videos are.
bool is_video(const std::filesystem::path& source);
/// The same, but a GIF file of one frame is a picture. Throws Error for one that cannot be read.
bool has_frames(const std::filesystem::path& source);

struct InputFile {
  std::filesystem::path source;
  std::string shown;           ///< For results and messages: an address has lost its password.
  std::filesystem::path name;  ///< Its path within its folder; for a stream or camera, a word.
  bool video = false;          ///< As has_frames says. A GIF file that cannot be read is a picture.

  static InputFile of(const std::filesystem::path& source);
};

/// Shrunk as it is decoded, as far as that does not harm the search.
Picture read_for_search(const std::filesystem::path& file, const Detector& detector,
                        const DetectOptions& options);

/// The MarkReader for pictures and videos.
std::optional<OutputKind> read_mark(const std::filesystem::path& file);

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

}  // namespace haarvest
