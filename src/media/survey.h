#pragma once

#include <cmath>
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
  bool starts_part_way = false;  ///< Some sound begins too late for its kind to be learnt.
  bool has_subtitles = false;
  bool has_steady_rate = true;
  /// When the main video's last frame is shown, and for how long, in seconds.
  double last_frame = HUGE_VAL;
  double last_frame_length = 0;
  bool is_hdr = false;
};

/// Reads all its packets, and decodes none. An Error names the file.
Survey survey(const std::filesystem::path& file);

}  // namespace haarvest
