#include "haarvest/redact.h"

#include <algorithm>
#include <map>

#include "base/errors.h"
#include "base/files.h"
#include "base/parallel.h"
#include "base/text.h"
#include "console.h"
#include "dataset/folders.h"
#include "input_files.h"
#include "output.h"
#include "shared_options.h"
#include "subcommands.h"
#include "video.h"

namespace haarvest::cli {
namespace {

namespace fs = std::filesystem;

struct Redaction {
  InputFile input;
  fs::path output;
  std::optional<std::vector<Rect>> regions;  ///< Of a picture, once it has been searched.
  std::string problem;
  UnchangedFile unchanged{input.source};
};

/// A GIF file of one frame is a picture, and keeps its format.
InputFile with_true_kind(InputFile input) {
  try {
    if (lower_extension(input.source) == ".gif")
      input.video = read_picture_header(input.source).pages > 1;
  } catch (const Error&) {
    input.video = false;  // It is named when its turn comes.
  }
  return input;
}

/// The pictures whose names differ only in their numbers, in counting order.
std::vector<std::vector<Redaction*>> numbered_series(std::span<Redaction> pictures) {
  std::map<fs::path, std::vector<Redaction*>> by_pattern;
  for (Redaction& job : pictures) {
    std::string name = job.input.source.filename().string();
    std::erase_if(name, [](char c) { return c >= '0' && c <= '9'; });
    by_pattern[job.input.source.parent_path() / name].push_back(&job);
  }
  std::vector<std::vector<Redaction*>> all;
  for (auto& [pattern, series] : by_pattern) {
    std::ranges::sort(series, {},
                      [](const Redaction* job) { return counting_order(job->input.shown); });
    all.push_back(std::move(series));
  }
  return all;
}

/// Judged by a few pairs of neighbours.
bool looks_like_frames(const std::vector<Redaction*>& series) {
  constexpr std::size_t kPairs = 8;
  if (series.size() <= kPairs) return false;
  std::size_t alike = 0;
  for (std::size_t pair = 0; pair < kPairs; ++pair) {
    const std::size_t at = pair * (series.size() - 1) / kPairs;
    try {
      if (could_be_neighbours(read_picture(series[at]->input.source),
                              read_picture(series[at + 1]->input.source)))
        ++alike;
    } catch (const Error&) {
      continue;  // It is named when its turn comes.
    }
  }
  return 2 * alike > kPairs;
}

void search_as_frames(const std::vector<Redaction*>& series, Redactor redactor) {
  say(fmt::format("Taking {} to {} as the frames of a video.", series.front()->input.shown,
                  series.back()->input.shown));
  std::vector<Redaction*> searched;
  for (Redaction* job : series) {
    show_progress(static_cast<double>(searched.size()) / static_cast<double>(series.size()),
                  "searching");
    try {
      const Picture picture = read_picture(job->input.source);
      located(job->input.shown, [&] { redactor.add_frame(picture); });
      searched.push_back(job);
    } catch (const Error& error) {
      job->problem = error.what();
    }
  }
  const std::vector<std::vector<Rect>> regions = redactor.regions_by_frame();
  for (std::size_t i = 0; i < searched.size(); ++i) searched[i]->regions = regions[i];
}

class RedactAction final : public Action {
 public:
  void declare(Command& command) override {
    constexpr Names<HidingStyle, 3> kStyles{{{"blur", HidingStyle::kBlur},
                                             {"blocks", HidingStyle::kBlocks},
                                             {"fill", HidingStyle::kFill}}};
    models_.declare_first(command);
    command.option("input", input_, "A picture, a video, or a folder of them").required();
    command.option("-o,--output", output_, "The copy to write; for a folder, another folder")
        .required();
    command.choice("--style", style_, kStyles, "How to hide [blur]");
    command.option("--margin", options_.margin,
                   "Share of a box's width or height to add on each side");
    command.choice(
        "--frames", frames_, Names<bool, 2>{{{"yes", true}, {"no", false}}},
        "Whether a folder's numbered pictures are a video's frames [told from their looks]");
    models_.declare_others(command);
    declare_search(command, options_.detect);
    declare_region(command, options_.detect);
  }

  Status run(const Command& /*command*/) override {
    require_option(!is_stream(input_),
                   "redact reads its input twice; record the stream to a file first");
    std::error_code ignored;
    require_option(!fs::equivalent(output_, input_, ignored),
                   "writing {} would replace an input; name another place", output_.string());
    std::vector<std::string> left_out;
    std::vector<Redaction> jobs =
        fs::is_directory(input_) ? jobs_in_folder(left_out) : single_job();
    const Detector detector = models_.load(load_finished_model);
    const Redactor for_pictures(detector, options_);
    check_files(jobs);

    const auto videos = std::stable_partition(
        jobs.begin(), jobs.end(), [](const Redaction& job) { return !job.input.video; });
    const std::span<Redaction> pictures(jobs.begin(), videos);
    for (const std::vector<Redaction*>& series : numbered_series(pictures)) {
      if (frames_ ? *frames_ : looks_like_frames(series))
        search_as_frames(series, Redactor(detector, options_));
    }
    redact_pictures(pictures, for_pictures);
    for (Redaction& job : std::span(videos, jobs.end())) {
      if (!interrupted()) redact_video(job, detector);
    }
    if (!left_out.empty()) {
      say(fmt::format("Not copied: {}, such as {}.",
                      counted(left_out.size(), "file that is no picture or video",
                              "files that are no pictures or videos"),
                      left_out.front()));
    }
    const bool failed =
        std::ranges::any_of(jobs, [](const Redaction& job) { return !job.problem.empty(); });
    return failed ? kFailed : kDone;
  }

 private:
  std::vector<Redaction> single_job() const {
    const InputFile input = with_true_kind(InputFile::of(input_));
    if (input.video) video_tools();
    if (fs::is_directory(output_) || !output_.has_filename())
      return {{input, writable_name(output_ / input.name, input.video)}};
    require_option(input.video || can_copy_as(lower_extension(output_)),
                   "{}: a picture's name must end in .png, .jpg, .webp, .bmp, .tif or the like",
                   output_.string());
    return {{input, output_}};
  }

  std::vector<Redaction> jobs_in_folder(std::vector<std::string>& left_out) const {
    require_option(fs::is_directory(output_) ||
                       (!fs::exists(output_) && !is_video(output_) && !can_write_picture(output_)),
                   "{} is a folder, so -o must name a folder too", input_.string());
    std::vector<Redaction> jobs;
    UniqueNames names;
    for (const fs::path& file : files_in(input_)) {
      if (is_earlier_output(file, input_, output_)) continue;
      const InputFile input =
          with_true_kind({file, file.string(), file.lexically_relative(input_), is_video(file)});
      if (input.video || is_picture_name(file)) {
        jobs.push_back({input, names.take(writable_name(output_ / input.name, input.video))});
      } else {
        left_out.push_back(file.string());
      }
    }
    if (jobs.empty()) fail("{}: holds no pictures or videos", input_.string());
    return jobs;
  }

  static void check_files(const std::vector<Redaction>& jobs) {
    Outputs outputs(read_mark);
    std::vector<fs::path> pictures;
    for (const Redaction& job : jobs) {
      outputs.protect(job.input.source);
      if (!job.input.video) pictures.push_back(job.input.source);
    }
    for (const Redaction& job : jobs) outputs.add(job.output, OutputKind::kRedacted);
    require_writable(jobs.front().output);
    say_unread_pages(pictures);
  }

  static fs::path writable_name(fs::path name, bool video) {
    if (video ? !video_tools().can_write(name) : !can_copy_as(lower_extension(name)))
      name += video ? ".mkv" : ".png";
    return name;
  }

  void redact_picture(Redaction& job, const Redactor& redactor) const {
    if (!job.problem.empty()) return;
    try {
      if (!job.regions) {
        const Picture picture = read_picture(job.input.source);
        job.regions = located(job.input.shown, [&] { return redactor.regions_in(picture); });
      }
      const std::string copy =
          hidden_copy(job.input.source, *job.regions, style_, lower_extension(job.output));
      job.unchanged.require_same();
      write_file(job.output, copy);
    } catch (const Error& error) {
      job.problem = error.what();
    }
  }

  void redact_pictures(std::span<Redaction> jobs, const Redactor& redactor) const {
    constexpr std::size_t kBatch = 16;
    for (std::size_t first = 0; first < jobs.size(); first += kBatch) {
      show_progress(static_cast<double>(first) / static_cast<double>(jobs.size()), "hiding");
      with_threads(options_.detect.threads, [&] {
        parallel_for(std::min(kBatch, jobs.size() - first),
                     [&](std::size_t i) { redact_picture(jobs[first + i], redactor); });
      });
    }
    std::size_t written = 0;
    std::size_t regions = 0;
    for (const Redaction& job : jobs) {
      say_error(job.problem);
      if (!job.problem.empty()) continue;
      if (job.regions.value().empty()) say(job.input.shown + ": nothing was found to hide");
      ++written;
      regions += job.regions.value().size();
    }
    if (written == 0) return;
    say(fmt::format("Hid {} in {}. Look through {} before you share it.",
                    counted(regions, "region"), counted(written, "picture"), output_.string()));
  }

  void redact_video(Redaction& job, const Detector& detector) const {
    try {
      const Redacted done = video_tools().redact(
          {job.input.source,
           job.output,
           style_,
           {.colour = detector.uses_colour(), .threads = options_.detect.threads}},
          [&] { return Redactor(detector, options_); });
      job.problem = done.shortfall;
      say_error(job.problem);
      say(fmt::format("Hid something in {} of {}. Look through {} before you share it.",
                      done.frames_with_regions, counted(done.frames, "frame"),
                      job.output.string()));
    } catch (const OptionError&) {
      throw;
    } catch (const Error& error) {
      job.problem = error.what();
      say_error(job.problem);
    }
  }

  ModelArguments models_;
  fs::path input_;
  fs::path output_;
  HidingStyle style_ = HidingStyle::kBlur;
  std::optional<bool> frames_;
  RedactOptions options_;
};

}  // namespace

Subcommand redact_command() {
  return {"redact", "Hide objects in pictures and videos",
          "  haarvest redact face street.mp4 -o street-hidden.mp4\n"
          "  haarvest redact face photos/ --model plates.json --style blocks -o hidden/\n"
          "  haarvest redact face party.jpg --angles=-45:45:15 --style fill -o party-hidden.jpg",
          std::make_unique<RedactAction>()};
}

}  // namespace haarvest::cli
