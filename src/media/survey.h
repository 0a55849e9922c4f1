#pragma once

#include <filesystem>
#include <set>
#include <vector>

namespace haarvest {

/// What must be known of a whole video file before a copy of it is begun.
struct Survey {
  /// The video streams that have frames and can be decoded, with the main one first.
  std::vector<int> videos;
  /// Sound streams of which a player leaves parts out, or whose clock starts again.
  std::set<int> edited_sounds;
  /// Video and sound streams with packets of a kind that FFmpeg does not know.
  std::vector<int> unknown;
  bool has_steady_rate = true;
  bool is_hdr = false;
};

/// Reads all its packets, and decodes none. An Error names the file.
Survey survey(const std::filesystem::path& file);

}  // namespace haarvest
