#include <algorithm>
#include <cmath>
#include <cstdio>

#include "base/addresses.h"
#include "base/errors.h"
#include "base/stopwatch.h"
#include "console.h"
#include "input_files.h"
#include "video.h"

namespace haarvest::cli {
namespace {

void show_position(const VideoReader& reader, std::size_t frames, double seconds,
                   const std::string& activity) {
  const auto done = static_cast<double>(frames);
  const std::string text =
      fmt::format("{}: frame {}, {:.0f} a second", activity, frames, done / seconds);
  const auto count = reader.frame_count();
  count ? show_progress(std::min(done / static_cast<double>(*count), 1.0), text)
        : show_status(text);
}

Played play(const Playback& playback, const FrameWork& work) {
  VideoOptions options = playback.options;
  options.on_notice = say;
  options.cancelled = interrupted;
  const std::optional<int> camera = camera_number(playback.source);
  VideoReader reader =
      camera ? VideoReader::camera(*camera, options) : VideoReader(playback.source, options);
  std::optional<VideoWriter> writer;
  if (!playback.drawing.empty()) {
    const bool is_file = std::filesystem::is_regular_file(playback.source);
    const bool has_rate = playback.folder_rate && std::filesystem::is_directory(playback.source);
    writer.emplace(
        playback.drawing, has_rate ? *playback.folder_rate : reader.frames_per_second(),
        VideoWriterOptions{.original = is_file ? playback.source : "", .threads = options.threads});
  }
  catch_interrupts();

  const std::string name = without_secrets(playback.source.string());
  Played played;
  const Stopwatch watch;
  try {
    for (const Frame* frame = reader.next(); frame && !interrupted(); frame = reader.next()) {
      say_error(frame->problem);
      played.failed |= !frame->problem.empty();
      if (!frame->problem.empty()) continue;
      const auto marks = located(name, [&] { return work(*frame); });
      if (std::fflush(stdout) != 0) fail("cannot write to standard output");
      if (writer) writer->write(*frame, marks);
      ++played.frames;
      if (reader.is_live()) played.dropped = frame->number + 1 - played.frames;
      played.seconds = watch.seconds();
      show_position(reader, played.frames, played.seconds, playback.activity);
    }
  } catch (const Error& error) {
    if (played.frames == 0) throw;
    say_error(error.what());  // What has been drawn is still kept.
    played.failed = true;
  }
  end_progress();
  if (writer) writer->finish();
  if (interrupted() && !reader.is_live() && (reader.frame_count() || !is_stream(playback.source))) {
    say_error(fmt::format("interrupted after {}", counted(played.frames, "frame")));
    played.failed = true;
  }
  say_error(reader.shortfall());
  played.failed |= !reader.shortfall().empty() && !reader.is_live();
  return played;
}

using Regions = std::vector<std::vector<Rect>>;

Regions search(const std::filesystem::path& source, const VideoOptions& options,
               Redactor redactor) {
  VideoReader reader(source, options);
  const Stopwatch watch;
  while (const Frame* frame = reader.next()) {
    if (interrupted()) fail("interrupted, and nothing is written");
    located(source.string(), [&] { redactor.add_frame(frame->picture); });
    show_position(reader, frame->number + 1, watch.seconds(), "searching");
  }
  end_progress();
  return redactor.regions_by_frame();
}

/// A video stream in its second pass.
struct Hiding {
  Regions regions;
  VideoReader reader;
  const Frame* next = reader.next();

  double seconds() const { return next == nullptr ? HUGE_VAL : next->seconds.value_or(0); }
};

Redacted redact(const VideoRedaction& redaction, const std::function<Redactor()>& make_redactor) {
  catch_interrupts();
  const UnchangedFile source(redaction.source);
  VideoOptions options = redaction.options;
  VideoWriter writer(redaction.file, VideoReader(redaction.source, options).frames_per_second(),
                     {OutputKind::kRedacted, redaction.source, options.threads});
  for (const std::string& note : writer.notes()) say(note);
  std::vector<Hiding> streams;
  for (const int stream : writer.streams()) {
    options.stream = stream;
    Regions regions = search(redaction.source, options, make_redactor());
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
    if (interrupted()) fail("interrupted, and nothing is written");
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
    show_position(stream.reader, frame.number + 1, watch.seconds(), "hiding");
    stream.next = stream.reader.next();
  }
  end_progress();
  source.require_same();
  writer.finish();
  for (Hiding& stream : streams) {
    if (done.shortfall.empty()) done.shortfall = stream.reader.shortfall();
  }
  return done;
}

}  // namespace

const VideoTools& video_tools() {
  static constexpr VideoTools kTools{play, redact, can_write_video, kind_of_video};
  return kTools;
}

}  // namespace haarvest::cli
