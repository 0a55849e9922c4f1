#include "jobs/video_frames.h"

#include <algorithm>
#include <fstream>

#include "base/bytes.h"
#include "base/errors.h"
#include "base/files.h"
#include "base/json.h"
#include "base/system_calls.h"
#include "jobs/video_tools.h"
#include "media/frame_chooser.h"
#include "scene/frame_names.h"

namespace haarvest {
namespace {

namespace fs = std::filesystem;

/// In the folder: which video the frames are from, and how many were asked for.
constexpr const char* kOriginFile = ".video.json";

/// Without a count. Frames that lie closer in time differ too little to be worth labelling.
constexpr std::size_t kUsualFrameStep = 10;
constexpr std::size_t kLeastUsualFrames = 20;
constexpr std::size_t kMostUsualFrames = 100;

/// It stays the same when the video is copied, and is quick for any length.
std::string video_fingerprint(const fs::path& video) {
  std::string start(std::size_t{1} << 20U, '\0');
  std::ifstream(video, std::ios::binary).read(start.data(), std::ssize(start));
  return fmt::format("{}-{:08x}", fs::file_size(video), checksum(start));
}

void require_own_frames(const fs::path& folder, const fs::path& video, std::optional<int> count) {
  const auto require = [&](bool holds, const std::string& problem) {
    require_option(holds,
                   "{0} {1}; rename it to take frames anew, or go on with: haarvest label {0}",
                   folder.string(), problem);
  };
  require_option(fs::is_directory(folder), "{} is in the way of the frames; rename it",
                 folder.string());
  const fs::path file = folder / kOriginFile;
  require(fs::exists(file),
          fmt::format("is there already, and was not made from {}", video.string()));
  located(file.string(), [&] {
    const JsonValue origin = JsonValue::parse(read_file(file));
    require(origin["video"].text() == video_fingerprint(video),
            fmt::format("holds the frames of another video than {} now is", video.string()));
    const int asked = origin["frames"].integer();
    require(count.value_or(asked) == asked, fmt::format("was made for {} frames", asked));
  });
}

/// Reads the video as far as the last of the frames, so that a cut is not reported twice.
void write_frames(const Playback& playback, const std::vector<std::size_t>& numbers,
                  const PendingFolder& folder, Observer& observer) {
  struct AllWritten : std::exception {};
  auto next = numbers.begin();
  try {
    video_tools().play(playback, observer, [&](const Frame& frame) {
      if (frame.number == *next) {
        folder.write(frame_file_name(playback.source, frame.number, numbers.back()),
                     encode_picture(frame.picture, ".jpg"));
        if (++next == numbers.end()) throw AllWritten();
      }
      return std::vector<Mark>();
    });
  } catch (const AllWritten&) {
    return;
  }
  fail("{}: no frames are written", playback.source.string());
}

}  // namespace

FrameFolder frame_folder_of(const fs::path& video, std::optional<int> count, int threads,
                            Observer& observer) {
  require_readable(video);
  const fs::path folder = video.parent_path() / (video.stem().string() + "-frames");
  if (!is_vacant(folder)) {
    require_own_frames(folder, video, count);
    observer.note(fmt::format("Going on with the frames in {}.", folder.string()));
    return {folder};
  }

  const VideoTools& tools = video_tools();
  const FileStamp stamp = stamp_of(video);
  const PendingFolder pending(folder);
  Playback playback{.source = video,
                    .activity = "choosing frames",
                    .options = {.live = false, .threads = threads}};
  FrameChooser chooser(count.value_or(kMostUsualFrames));
  const Played played = tools.play(playback, observer, [&](const Frame& frame) {
    chooser.add(frame.number, frame.picture);
    return std::vector<Mark>();
  });
  const std::size_t wanted = count.value_or(
      std::clamp(played.frames / kUsualFrameStep, kLeastUsualFrames, kMostUsualFrames));
  const std::vector<std::size_t> numbers = std::move(chooser).finish(wanted);
  if (observer.cancelled() || numbers.empty()) fail("{}: no frames are written", video.string());
  playback.activity = "writing frames";
  write_frames(playback, numbers, pending, observer);
  if (stamp_of(video) != stamp)
    fail("{}: changed while it was read; wait until it is whole", video.string());
  pending.write(kOriginFile, fmt::format("{{\"video\": \"{}\", \"frames\": {}}}\n",
                                         video_fingerprint(video), wanted));
  pending.commit();
  const bool lacks_variety = numbers.size() < std::min(wanted, played.frames);
  observer.note(fmt::format("Took {} of the {} of {} into {}.{}", numbers.size(),
                            counted(played.frames, "frame"), video.string(), folder.string(),
                            lacks_variety ? " The others are nearly the same as these." : ""));
  return {folder, played.failed};
}

}  // namespace haarvest
