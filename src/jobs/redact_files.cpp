#include "jobs/redact_files.h"

#include <algorithm>

#include "base/errors.h"
#include "base/files.h"
#include "base/outputs.h"
#include "base/parallel.h"
#include "base/text.h"
#include "dataset/folders.h"
#include "image/box_index.h"
#include "jobs/input_files.h"
#include "jobs/named_models.h"
#include "jobs/redact_regions.h"
#include "jobs/video_tools.h"
#include "model/branch.h"
#include "model_io/built_in.h"

namespace haarvest {
namespace {

namespace fs = std::filesystem;

/// The cascade finds some dark and drawn faces that the network misses. At this threshold it has a
/// false box in one picture of thirty.
Detector strict_face() {
  constexpr float kThreshold = 100;
  return Detector(Cascade(load_cascade("face").branches(), {.min_score = kThreshold}));
}

class FileRedactor {
 public:
  FileRedactor(RedactionPlan plan, Observer& observer)
      : plan_(std::move(plan)), observer_(observer), options_{plan_.detect} {
    options_.margin = plan_.margin.value_or(plan_.regions.empty() ? options_.margin : 0);
  }

  RedactionSummary run() {
    require_option(!is_stream(plan_.input),
                   "redact reads its input twice; record the stream to a file first");
    std::error_code ignored;
    require_option(!fs::equivalent(plan_.output, plan_.input, ignored),
                   "writing {} would replace an input; name another place", plan_.output.string());
    std::vector<std::string> left_out;
    std::vector<Redaction> jobs =
        fs::is_directory(plan_.input) ? jobs_in_folder(left_out) : single_job();
    const bool has_videos =
        std::ranges::any_of(jobs, [](const Redaction& job) { return job.input.video; });
    plan_.labels.check(has_videos);
    RedactionSummary summary;
    summary.failed = tell_lost_pages(jobs);
    if (plan_.regions.empty()) {
      summary.failed |= !search_and_hide(jobs);
    } else {
      require_option(!has_videos,
                     "`regions` takes pictures; save a video's frames as pictures first");
      require_option(!plan_.labels.wanted(),
                     "`regions` searches for nothing, so leave out `save_labels`");
      require_range("the margin", options_.margin, 0, 10);
      check_files(jobs);
      take_regions(plan_.regions, options_.margin, jobs, observer_);
      redact_pictures(jobs, nullptr);
    }
    if (!left_out.empty()) {
      observer_.note(fmt::format("Not copied: {}, such as {}.",
                                 counted(left_out.size(), "file that is no picture or video",
                                         "files that are no pictures or videos"),
                                 left_out.front()));
    }
    for (const Redaction& job : jobs) {
      summary.failed |= !job.problem.empty();
      if (job.problem.empty()) summary.copies.push_back(job.output);
    }
    return summary;
  }

 private:
  /// False if the labels lack a picture.
  bool search_and_hide(std::vector<Redaction>& jobs) {
    const Detector& detector = plan_.detector.value();
    const auto is_picture = [](const Redaction& job) { return !job.input.video; };
    if (plan_.is_for_faces && std::ranges::any_of(jobs, is_picture))
      options_.second_opinion = strict_face();
    const Redactor for_pictures(detector, options_);
    check_files(jobs);
    const auto videos = std::stable_partition(jobs.begin(), jobs.end(), is_picture);
    const std::span<Redaction> pictures(jobs.begin(), videos);
    follow_numbered(pictures, plan_.frames, detector, options_, observer_);
    redact_pictures(pictures, &for_pictures);
    for (Redaction& job : std::span(videos, jobs.end())) {
      if (!observer_.cancelled()) redact_video(job, detector);
    }
    return !plan_.labels.wanted() || save_regions(pictures, Legend(detector, plan_.model_names));
  }

  bool save_regions(std::span<const Redaction> jobs, const Legend& legend) {
    for (const Redaction& job : jobs) {
      std::vector<Detection> regions = job.found.regions;
      for (const Rect& box : job.followed) regions.push_back({box});
      if (job.problem.empty()) plan_.labels.add(job.input.source, regions, legend);
    }
    return plan_.labels.write(
        legend,
        fmt::format("To correct them, and hide exactly those:\n  haarvest label "
                    "{0}\n  haarvest redact --regions {0} {1} -o {2}",
                    plan_.labels.output.string(), plan_.input.string(), plan_.output.string()),
        observer_);
  }

  std::vector<Redaction> single_job() const {
    const InputFile input = InputFile::of(plan_.input);
    if (fs::is_directory(plan_.output) || !plan_.output.has_filename())
      return {{input, writable_name(plan_.output / input.name, input.video)}};
    require_option(input.video || can_copy_as(lower_extension(plan_.output)),
                   "{}: a picture's name must end in .png, .jpg, .webp, .bmp, .tif or the like",
                   plan_.output.string());
    return {{input, plan_.output}};
  }

  std::vector<Redaction> jobs_in_folder(std::vector<std::string>& left_out) const {
    require_option(
        fs::is_directory(plan_.output) || (!fs::exists(plan_.output) && !is_video(plan_.output) &&
                                           !can_write_picture(plan_.output)),
        "{} is a folder, so `output` must name a folder too", plan_.input.string());
    std::vector<Redaction> jobs;
    UniqueNames names;
    for (const fs::path& file : files_in(plan_.input)) {
      if (is_earlier_output(file, plan_.input, plan_.output)) continue;
      InputFile input = InputFile::of(file);
      input.name = file.lexically_relative(plan_.input);
      if (input.video || is_picture_name(file)) {
        jobs.push_back({input, names.take(writable_name(plan_.output / input.name, input.video))});
      } else {
        left_out.push_back(file.string());
      }
    }
    if (jobs.empty()) fail("{}: holds no pictures or videos", plan_.input.string());
    return jobs;
  }

  static void check_files(const std::vector<Redaction>& jobs) {
    Outputs outputs(read_mark);
    for (const Redaction& job : jobs) outputs.protect(job.input.source);
    for (const Redaction& job : jobs) outputs.add(job.output, OutputKind::kRedacted);
    require_writable(jobs.front().output);
  }

  /// Whether a copy will lack its picture's further pages, and so is half a job.
  bool tell_lost_pages(const std::vector<Redaction>& jobs) const {
    std::vector<fs::path> pictures;
    for (const Redaction& job : jobs) {
      if (!job.input.video) pictures.push_back(job.input.source);
    }
    const std::string note = note_on_pages(pictures, read_picture_header);
    observer_.problem(note);
    return !note.empty();
  }

  static fs::path writable_name(fs::path name, bool video) {
    if (video ? !video_tools().can_write(name) : !can_copy_as(lower_extension(name)))
      name += video ? ".mkv" : ".png";
    return name;
  }

  void redact_picture(Redaction& job, const Redactor* redactor) const {
    if (!job.problem.empty()) return;
    try {
      if (redactor != nullptr) search_alone(job, *redactor);
      std::vector<Rect> regions = boxes_of(job.found.regions);
      regions.insert(regions.end(), job.followed.begin(), job.followed.end());
      const std::string copy =
          hidden_copy(job.input.source, regions, plan_.style, lower_extension(job.output));
      job.unchanged.require_same();
      write_file(job.output, copy);
    } catch (const Error& error) {
      job.problem = error.what();
    }
  }

  void redact_pictures(std::span<Redaction> jobs, const Redactor* redactor) const {
    constexpr std::size_t kBatch = 16;
    for (std::size_t first = 0; first < jobs.size(); first += kBatch) {
      if (observer_.cancelled()) fail("interrupted before {}", jobs[first].input.shown);
      observer_.progress(static_cast<double>(first) / static_cast<double>(jobs.size()), "hiding");
      with_threads(options_.detect.threads, [&] {
        parallel_for(std::min(kBatch, jobs.size() - first),
                     [&](std::size_t i) { redact_picture(jobs[first + i], redactor); });
      });
    }
    std::size_t written = 0;
    std::size_t regions = 0;
    for (const Redaction& job : jobs) {
      observer_.problem(job.problem);
      if (!job.problem.empty()) continue;
      ++written;
      regions += job.found.regions.size() + job.followed.size();
    }
    if (redactor != nullptr) tell_doubts(jobs, observer_);
    if (written == 0) return;
    observer_.note(fmt::format("Hid {} in {}. Look through {} before you share it.",
                               counted(regions, "region"), counted(written, "picture"),
                               plan_.output.string()));
  }

  void redact_video(Redaction& job, const Detector& detector) const {
    try {
      const Redacted done = video_tools().redact(
          {job.input.source,
           job.output,
           plan_.style,
           {.colour = detector.uses_colour(), .threads = options_.detect.threads}},
          observer_, [&] { return Redactor(detector, options_); });
      job.problem = done.shortfall;
      observer_.problem(job.problem);
      observer_.note(fmt::format("Hid something in {} of {}. Look through {} before you share it.",
                                 done.frames_with_regions, counted(done.frames, "frame"),
                                 job.output.string()));
    } catch (const OptionError&) {
      throw;
    } catch (const Error& error) {
      job.problem = error.what();
      observer_.problem(job.problem);
    }
  }

  RedactionPlan plan_;
  Observer& observer_;
  RedactOptions options_;
};

}  // namespace

bool names_face(const fs::path& model) { return model == "face" && is_model_name(model); }

Cascade load_for_hiding(const fs::path& name) {
  return load_finished_model(names_face(name) ? "face-any-pose" : name);
}

RedactionSummary redact_files(RedactionPlan plan, Observer& observer) {
  return FileRedactor(std::move(plan), observer).run();
}

}  // namespace haarvest
