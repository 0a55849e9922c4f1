#include <algorithm>
#include <cmath>

#include "base/addresses.h"
#include "base/errors.h"
#include "base/stopwatch.h"
#include "jobs/input_files.h"
#include "jobs/video_tools.h"

namespace haarvest {
namespace {

void show_position(const VideoReader& reader, std::size_t frames, double seconds,
                   const std::string& activity, Observer& observer) {
  const auto done = static_cast<double>(frames);
  const std::string text =
      fmt::format("{}: frame {}, {:.0f} a second", activity, frames, done / seconds);
  const auto count = reader.frame_count();
  observer.progress(
      count ? std::optional(std::min(done / static_cast<double>(*count), 1.0)) : std::nullopt,
      text);
}

VideoReader reader_of(const std::filesystem::path& source, const VideoOptions& options) {
  const std::optional<int> camera = camera_number(source);
  return camera ? VideoReader::camera(*camera, options) : VideoReader(source, options);
}

OpenVideo open(const std::filesystem::path& source, const VideoOptions& options) {
  const auto reader = std::make_shared<VideoReader>(reader_of(source, options));
  return {[reader] { return reader->next(); },
          [reader] { return reader->is_live() ? "" : reader->shortfall(); }};
}

Played play(const Playback& playback, Observer& observer, const FrameWork& work) {
  VideoOptions options = playback.options;
  options.on_notice = [&](const std::string& text) { observer.note(text); };
  options.cancelled = [&] { return observer.cancelled(); };
  VideoReader reader = reader_of(playback.source, options);
  std::optional<VideoWriter> writer;
  if (!playback.drawing.empty()) {
    const bool is_file = std::filesystem::is_regular_file(playback.source);
    const bool has_rate = playback.folder_rate && std::filesystem::is_directory(playback.source);
    writer.emplace(
        playback.drawing, has_rate ? *playback.folder_rate : reader.frames_per_second(),
        VideoWriterOptions{.original = is_file ? playback.source : "", .threads = options.threads});
  }
  observer.allow_cancelling();

  const std::string name = without_secrets(playback.source.string());
  Played played;
  const Stopwatch watch;
  try {
    for (const Frame* frame = reader.next(); frame && !observer.cancelled();
         frame = reader.next()) {
      observer.problem(frame->problem);
      played.failed |= !frame->problem.empty();
      if (!frame->problem.empty()) continue;
      const auto marks = located(name, [&] { return work(*frame); });
      if (writer) writer->write(*frame, marks);
      ++played.frames;
      if (reader.is_live()) played.dropped = frame->number + 1 - played.frames;
      played.seconds = watch.seconds();
      show_position(reader, played.frames, played.seconds, playback.activity, observer);
    }
  } catch (const Error& error) {
    if (played.frames == 0) throw;
    observer.problem(error.what());  // What has been drawn is still kept.
    played.failed = true;
  }
  if (writer) writer->finish();
  if (observer.cancelled() && !reader.is_live() &&
      (reader.frame_count() || !is_stream(playback.source))) {
    observer.problem(fmt::format("interrupted after {}", counted(played.frames, "frame")));
    played.failed = true;
  }
  observer.problem(reader.shortfall());
  played.failed |= !reader.shortfall().empty() && !reader.is_live();
  return played;
}

using Regions = std::vector<std::vector<Rect>>;

Regions search(const std::filesystem::path& source, const VideoOptions& options, Redactor redactor,
               Observer& observer) {
  VideoReader reader(source, options);
  const Stopwatch watch;
  while (const Frame* frame = reader.next()) {
    if (observer.cancelled()) fail("interrupted, and nothing is written");
    located(source.string(), [&] { redactor.add_frame(frame->picture); });
    show_position(reader, frame->number + 1, watch.seconds(), "searching", observer);
  }
  return redactor.regions_by_frame();
}

/// A video stream in its second pass.
struct Hiding {
  Regions regions;
  VideoReader reader;
  const Frame* next = reader.next();

  double seconds() const { return next == nullptr ? HUGE_VAL : next->seconds.value_or(0); }
};

Redacted redact(const VideoRedaction& redaction, Observer& observer,
                const std::function<Redactor()>& make_redactor) {
  observer.allow_cancelling();
  const UnchangedFile source(redaction.source);
  VideoOptions options = redaction.options;
  VideoWriter writer(redaction.file, VideoReader(redaction.source, options).frames_per_second(),
                     {OutputKind::kRedacted, redaction.source, options.threads});
  for (const std::string& note : writer.notes()) observer.note(note);
  std::vector<Hiding> streams;
  for (const int stream : writer.streams()) {
    options.stream = stream;
    Regions regions = search(redaction.source, options, make_redactor(), observer);
    source.require_same();
    streams.push_back(
        {std::move(regions),
         VideoReader(redaction.source,
                     {.colour = false, .threads = options.threads, .stream = stream})});
  }

  Redacted done;
  std::vector<std::uint8_t> pixels;
  const Stopwatch watch;
  while (true) {
    Hiding& stream = *std::ranges::min_element(streams, {}, &Hiding::seconds);
    if (stream.next == nullptr) break;
    if (observer.cancelled()) fail("interrupted, and nothing is written");
    Frame frame = *stream.next;
    if (frame.number >= stream.regions.size()) source.reject();
    const Size size = frame.gray.size();
    pixels.assign(frame.bgr, frame.bgr + 3 * size.area());
    hide(pixels.data(), size, std::ptrdiff_t{3} * size.width, 3, stream.regions[frame.number],
         redaction.style);
    frame.bgr = pixels.data();
    writer.write(frame, {});
    ++done.frames;
    done.frames_with_regions += stream.regions[frame.number].empty() ? 0 : 1;
    show_position(stream.reader, frame.number + 1, watch.seconds(), "hiding", observer);
    stream.next = stream.reader.next();
  }
  source.require_same();
  writer.finish();
  for (Hiding& stream : streams) {
    if (done.shortfall.empty()) done.shortfall = stream.reader.shortfall();
  }
  return done;
}

}  // namespace

extern "C" const VideoTools haarvest_video_tools{open, play, redact, can_write_video,
                                                 kind_of_video};

}  // namespace haarvest
