#pragma once

// Video files, streams, cameras and folders of frames. Link haarvest::video. Using it turns
// FFmpeg's log off for the whole process, since that would print the passwords in addresses.

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "haarvest/image.h"
#include "haarvest/media.h"

namespace haarvest {

struct FrameColours;

/// A decoded frame. Its pixels last until the reader is asked for the next.
struct Frame {
  std::size_t number = 0;  ///< From 0. Frames that were dropped keep their numbers.
  GrayView gray;
  const std::uint8_t* bgr = nullptr;  ///< The same in colour, with no gaps between rows.
  std::string problem;  ///< Why a folder's picture could not be read. It then has no pixels.
  PictureView picture;  ///< For a detector or a tracker: `gray`, with its colour planes.
  std::optional<double> seconds;  ///< From the start of the source, where that has a clock.
  int stream = 0;                 ///< Its stream's index in the source.
  /// For a VideoWriter: what the values mean, as in HDR video. Null for ordinary pictures.
  std::shared_ptr<const FrameColours> colours;
};

struct VideoOptions {
  bool colour = true;  ///< Whether Frame::picture gets colour planes, which only some models use.
  /// A live source gives its newest frame, and drops those that were not asked for in time. Unset:
  /// cameras, endless streams, and pipes that deliver in real time are live.
  std::optional<bool> live;
  double reconnect_seconds = 60;  ///< How long to try to get an endless stream back.
  /// Told of lost connections and dropped frames, from within VideoReader::next.
  std::function<void(const std::string&)> on_notice;
  /// Asked from any thread while the source is awaited. True ends the video.
  std::function<bool()> cancelled;
  int threads = 0;            ///< For FFmpeg's decoder. 0: as many as it likes.
  std::optional<int> stream;  ///< Of a source with several video streams. Unset: the main one.
};

/// Decodes a few frames ahead on a thread of its own, into buffers that it uses again.
class VideoReader {
 public:
  /// A video file; an rtsp, rtsps, http or https address; "-" for standard input; or a folder of
  /// pictures in the order of their names, with 2 before 10. Throws Error unless it has a frame.
  explicit VideoReader(const std::filesystem::path& source, VideoOptions options = {});
  /// The camera of this number, from 0. Throws Error unless it gives a frame.
  static VideoReader camera(int number, VideoOptions options = {});
  VideoReader(VideoReader&&) noexcept;
  VideoReader& operator=(VideoReader&&) noexcept;
  ~VideoReader();

  /// Null after the last. Throws Error if a camera stops, or a stream does not come back.
  const Frame* next();

  /// As the source states it, which may be roughly.
  std::optional<std::size_t> frame_count() const;
  /// 25 if the source states none.
  double frames_per_second() const;
  bool is_live() const;
  /// After the last frame: says so if the source was cut off or damaged, and is empty otherwise.
  std::string shortfall() const;

 private:
  class State;
  explicit VideoReader(std::unique_ptr<State> state);
  std::unique_ptr<State> state_;
};

struct VideoWriterOptions {
  /// A redacted copy gets every video stream of its `original`, and its sound as a player gives it.
  OutputKind kind = OutputKind::kDrawing;
  std::filesystem::path original;  ///< The video file that the frames come from, if there is one.
  int threads = 0;                 ///< For FFmpeg's encoder. 0: as many as it likes.
};

/// Writes frames with boxes drawn on them. The file appears, or is replaced, only by `finish`.
class VideoWriter {
 public:
  /// Creates the folder. Throws OptionError unless can_write_video, and Error for sound that can be
  /// neither copied nor converted.
  VideoWriter(const std::filesystem::path& file, double frames_per_second,
              const VideoWriterOptions& options = {});
  VideoWriter(VideoWriter&&) noexcept;
  VideoWriter& operator=(VideoWriter&&) noexcept;
  ~VideoWriter();

  /// Those of the original whose frames it needs, best in the order of their times.
  const std::vector<int>& streams() const;
  /// What it converts or leaves out.
  const std::vector<std::string>& notes() const;

  /// Frames keep their times, or else follow each other at the rate. They are stretched to the
  /// first one's size.
  void write(const Frame& frame, std::span<const Mark> marks);
  /// Throws Error if not every frame reached the disk, or if the file is there but lacks sound.
  void finish();

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// Whether the name ends in .mp4, .m4v, .mov, .mkv or .ts (H.264), or .avi (Motion JPEG).
bool can_write_video(const std::filesystem::path& file);

/// What a VideoWriter wrote the file as, if one did.
std::optional<OutputKind> kind_of_video(const std::filesystem::path& file);

}  // namespace haarvest
