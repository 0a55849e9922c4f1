#pragma once

// Video files, cameras and folders of frames. Link haarvest::video.

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "haarvest/image.h"
#include "haarvest/media.h"

namespace haarvest {

/// A decoded frame. Its pixels last until the reader is asked for the next.
struct Frame {
  std::size_t number = 0;  ///< From 0.
  GrayView gray;
  const std::uint8_t* bgr = nullptr;  ///< The same in colour, with no gaps between rows.
  std::string problem;  ///< Why a folder's picture could not be read. It then has no pixels.
};

/// Decodes a few frames ahead on a thread of its own, into buffers that it uses again.
class VideoReader {
 public:
  /// A video file, or a folder of pictures in the order of their names, with 2 before 10. Throws
  /// Error unless it has a frame.
  explicit VideoReader(const std::filesystem::path& source);
  /// The camera of this number, from 0. Throws Error unless it gives a frame.
  static VideoReader camera(int number);
  VideoReader(VideoReader&&) noexcept;
  VideoReader& operator=(VideoReader&&) noexcept;
  ~VideoReader();

  /// Null after the last. Throws Error if a camera stops.
  const Frame* next();

  /// As the source states it, which may be roughly.
  std::optional<std::size_t> frame_count() const;
  /// 25 if the source states none.
  double frames_per_second() const;
  /// After the last frame: says so if the file was cut off or damaged, and is empty otherwise.
  std::string shortfall() const;

 private:
  class State;
  explicit VideoReader(std::unique_ptr<State> state);
  std::unique_ptr<State> state_;
};

/// Writes frames with boxes drawn on them. The file appears, or is replaced, only by `finish`.
class VideoWriter {
 public:
  /// Creates the folder. Throws OptionError unless can_write_video.
  VideoWriter(const std::filesystem::path& file, double frames_per_second);
  VideoWriter(VideoWriter&&) noexcept;
  VideoWriter& operator=(VideoWriter&&) noexcept;
  ~VideoWriter();

  /// Frames are stretched to the first one's size.
  void write(const Frame& frame, std::span<const Mark> marks);
  /// Throws Error if not every frame reached the disk.
  void finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Whether the name ends in .mp4, .m4v, .mov or .mkv (MPEG-4), or .avi (Motion JPEG).
bool can_write_video(const std::filesystem::path& file);

}  // namespace haarvest
