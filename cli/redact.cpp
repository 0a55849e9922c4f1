#include "haarvest/redact.h"

#include <algorithm>

#include "base/errors.h"
#include "base/files.h"
#include "base/parallel.h"
#include "base/text.h"
#include "console.h"
#include "dataset/folders.h"
#include "image/box_index.h"
#include "input_files.h"
#include "model/branch.h"
#include "model_io/built_in.h"
#include "output.h"
#include "redact_regions.h"
#include "saved_labels.h"
#include "shared_options.h"
#include "subcommands.h"
#include "video.h"

namespace haarvest::cli {
namespace {

namespace fs = std::filesystem;

bool names_face(const fs::path& model) { return model == "face" && is_model_name(model); }

Cascade load_for_hiding(const fs::path& name) {
  return load_finished_model(names_face(name) ? "face-any-pose" : name);
}

/// The cascade finds some dark and drawn faces that the network misses. At this threshold it has a
/// false box in one picture of thirty.
Detector strict_face() {
  constexpr float kThreshold = 100;
  return Detector(Cascade(load_cascade("face").branches(), {.min_score = kThreshold}));
}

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

class RedactAction final : public Action {
 public:
  void declare(Command& command) override {
    constexpr Names<HidingStyle, 3> kStyles{{{"blur", HidingStyle::kBlur},
                                             {"blocks", HidingStyle::kBlocks},
                                             {"fill", HidingStyle::kFill}}};
    command.option(
        "MODEL", models_.first,
        "A model file or name, where `face` stands for `face-any-pose`; not needed with --regions");
    command.option("input", input_, "A picture, a video, or a folder of them");
    command.option("-o,--output", output_, "The copy to write; for a folder, another folder")
        .required();
    command.choice("--style", style_, kStyles, "How to hide [blur]");
    command.option("--margin", options_.margin,
                   "Share of a box's width or height to add on each side");
    command.choice(
        "--frames", frames_, Names<bool, 2>{{{"yes", true}, {"no", false}}},
        "Whether a folder's numbered pictures are a video's frames [told from their looks]");
    labels_.declare(command);
    command.option("--regions", regions_,
                   "Hide the boxes of this label file, and search for nothing; they get no margin "
                   "unless --margin is given");
    models_.declare_others(command);
    declare_search(command, options_.detect);
    declare_region(command, options_.detect);
  }

  Status run(const Command& command) override {
    if (!regions_.empty() && input_.empty()) std::swap(models_.first, input_);
    require_option(!input_.empty(),
                   "name a model and then the input, or the input alone with --regions");
    require_option(!is_stream(input_),
                   "redact reads its input twice; record the stream to a file first");
    std::error_code ignored;
    require_option(!fs::equivalent(output_, input_, ignored),
                   "writing {} would replace an input; name another place", output_.string());
    std::vector<std::string> left_out;
    std::vector<Redaction> jobs =
        fs::is_directory(input_) ? jobs_in_folder(left_out) : single_job();
    const bool has_videos =
        std::ranges::any_of(jobs, [](const Redaction& job) { return job.input.video; });
    labels_.check(has_videos);
    bool failed = false;
    if (regions_.empty()) {
      failed = !search_and_hide(jobs);
    } else {
      require_option(!has_videos,
                     "--regions takes pictures; save a video's frames as pictures first");
      require_option(!labels_.wanted(),
                     "--regions searches for nothing, so leave out --save-labels");
      require_range("the margin", options_.margin, 0, 10);
      check_files(jobs);
      if (!models_.first.empty()) say("With --regions, the model is not run.");
      take_regions(regions_, command.given("--margin") ? options_.margin : 0, jobs);
      redact_pictures(jobs, nullptr);
    }
    if (!left_out.empty()) {
      say(fmt::format("Not copied: {}, such as {}.",
                      counted(left_out.size(), "file that is no picture or video",
                              "files that are no pictures or videos"),
                      left_out.front()));
    }
    failed |= std::ranges::any_of(jobs, [](const Redaction& job) { return !job.problem.empty(); });
    return failed ? kFailed : kDone;
  }

 private:
  /// False if the labels lack a picture.
  bool search_and_hide(std::vector<Redaction>& jobs) {
    const Detector detector = models_.load(load_for_hiding);
    const auto is_picture = [](const Redaction& job) { return !job.input.video; };
    if (names_face(models_.first) && std::ranges::any_of(jobs, is_picture))
      options_.second_opinion = strict_face();
    const Redactor for_pictures(detector, options_);
    check_files(jobs);
    const auto videos = std::stable_partition(jobs.begin(), jobs.end(), is_picture);
    const std::span<Redaction> pictures(jobs.begin(), videos);
    follow_numbered(pictures, frames_, detector, options_);
    redact_pictures(pictures, &for_pictures);
    for (Redaction& job : std::span(videos, jobs.end())) {
      if (!interrupted()) redact_video(job, detector);
    }
    return !labels_.wanted() || save_regions(pictures, Legend(detector, models_.names()));
  }

  bool save_regions(std::span<const Redaction> jobs, const Legend& legend) {
    for (const Redaction& job : jobs) {
      std::vector<Detection> regions = job.found.regions;
      for (const Rect& box : job.followed) regions.push_back({box});
      if (job.problem.empty()) labels_.add(job.input.source, regions, legend);
    }
    return labels_.write(legend,
                         fmt::format("To correct them, and hide exactly those:\n  haarvest label "
                                     "{0}\n  haarvest redact --regions {0} {1} -o {2}",
                                     labels_.output().string(), input_.string(), output_.string()));
  }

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

  void redact_picture(Redaction& job, const Redactor* redactor) const {
    if (!job.problem.empty()) return;
    try {
      if (redactor != nullptr) search_alone(job, *redactor);
      std::vector<Rect> regions = boxes_of(job.found.regions);
      regions.insert(regions.end(), job.followed.begin(), job.followed.end());
      const std::string copy =
          hidden_copy(job.input.source, regions, style_, lower_extension(job.output));
      job.unchanged.require_same();
      write_file(job.output, copy);
    } catch (const Error& error) {
      job.problem = error.what();
    }
  }

  void redact_pictures(std::span<Redaction> jobs, const Redactor* redactor) const {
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
      ++written;
      regions += job.found.regions.size() + job.followed.size();
    }
    if (redactor != nullptr) say_doubts(jobs);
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
  fs::path regions_;
  SavedLabels labels_;
  HidingStyle style_ = HidingStyle::kBlur;
  std::optional<bool> frames_;
  RedactOptions options_;
};

}  // namespace

Subcommand redact_command() {
  return {"redact", "Hide objects in pictures and videos",
          "  haarvest redact face street.mp4 -o street-hidden.mp4\n"
          "  haarvest redact face photos/ --model plates.json --style blocks -o hidden/\n"
          "  haarvest redact face photos/ --save-labels regions.json -o hidden/\n"
          "  haarvest redact --regions regions.json photos/ -o hidden/",
          std::make_unique<RedactAction>()};
}

}  // namespace haarvest::cli
