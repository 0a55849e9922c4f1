#include <algorithm>
#include <set>

#include "base/errors.h"
#include "base/files.h"
#include "base/parallel.h"
#include "console.h"
#include "detection_output.h"
#include "haarvest/media.h"
#include "shared_options.h"
#include "subcommands.h"
#include "video.h"

namespace haarvest::cli {
namespace {

namespace fs = std::filesystem;

struct Job {
  fs::path file;
  fs::path drawing;  ///< Where it is drawn, within the folder for drawings.
  bool video = false;
  bool scanned = false;
  std::vector<Detection> found;
  std::string problem;
};

class DetectAction final : public Action {
 public:
  void declare(Command& command) override {
    models_.declare_first(command);
    command.option("pictures", inputs_, "Pictures, folders of them, videos or a camera number")
        .required();
    command.choice("--format", format_, kFormatNames, "Of the results [table]");
    command.option("--draw", drawings_, "A folder for copies of the inputs with their boxes");
    command.flag("--crops", crops_,
                 "Score each whole picture as one window; a rejected one scores under 0");
    models_.declare_others(command);
    scan_.declare(command);
    declare_region(command, scan_.detect);
  }

  Status run(const Command& command) override {
    const bool videos = std::any_of(inputs_.begin(), inputs_.end(), is_video);
    if (videos) video_tools();
    detector_ = models_.load();
    options_ = scan_.resolve(command, *detector_);
    names_ = models_.names();
    const DetectOptions& search = options_.detect;
    require_option(!crops_ || (names_.empty() && search.angles.empty() && search.region.empty() &&
                               !search.equalize),
                   "--crops scores whole pictures as they are, with one model");
    std::vector<std::string> problems;
    std::vector<Job> jobs = list_jobs(problems);
    failed_ = say_errors(problems);

    std::size_t name_width = 0;
    for (const Job& job : jobs) name_width = std::max(name_width, job.file.native().size());
    printer_.emplace(format_, DetectionFields{!search.angles.empty(), names_}, name_width, videos);
    run_all(jobs);
    printer_->finish();
    if (format_ == Format::kTable) {
      say(fmt::format("{} in {}{}.", counted(detections_, "detection"),
                      counted(pictures_, videos ? "frame" : "picture"),
                      drawings_.empty() ? "" : ", drawn in " + drawings_.string()));
    }
    return failed_ ? kFailed : kDone;
  }

 private:
  void run_all(std::span<Job> jobs) {
    // A few pictures at a time, so that one is decoded while another is scanned.
    constexpr std::size_t kBatch = 16;
    for (std::size_t first = 0; first < jobs.size();) {
      if (interrupted()) {
        say_error("interrupted before " + jobs[first].file.string());
        failed_ = true;
        return;
      }
      if (jobs[first].video) {
        run_video(jobs[first++]);
        continue;
      }
      if (first > 0)
        show_progress(static_cast<double>(first) / static_cast<double>(jobs.size()), "detecting");
      std::size_t end = first;
      while (end < std::min(first + kBatch, jobs.size()) && !jobs[end].video) ++end;
      run_pictures(jobs.subspan(first, end - first));
      first = end;
    }
  }

  void run_pictures(std::span<Job> batch) {
    with_threads(options_.detect.threads,
                 [&] { parallel_for(batch.size(), [&](std::size_t i) { process(batch[i]); }); });
    end_progress();
    for (Job& job : batch) {
      if (job.scanned) print(job.file, std::nullopt, std::exchange(job.found, {}));
      say_error(job.problem);
      failed_ |= !job.problem.empty();
    }
    std::fflush(stdout);
  }

  void run_video(const Job& job) {
    const FrameWork work = [&](const Frame& frame) {
      const std::vector<Detection> found = find(frame.gray);
      print(job.file, frame.number, found);
      return marks_of(found, names_);
    };
    try {
      const Playback playback{job.file, drawings_.empty() ? "" : job.drawing, "detecting"};
      failed_ |= video_tools().play(playback, work).failed;
    } catch (const Error& error) {
      say_error(error.what());
      failed_ = true;
    }
  }

  void print(const fs::path& source, std::optional<std::size_t> frame,
             const std::vector<Detection>& found) {
    printer_->print(source, frame, found);
    ++pictures_;
    detections_ += found.size();
  }

  std::vector<Job> list_jobs(std::vector<std::string>& problems) const {
    std::vector<Job> jobs;
    for (const fs::path& input : inputs_) {
      if (!fs::is_directory(input)) {
        jobs.push_back({input, input.filename(), is_video(input)});
        continue;
      }
      const std::size_t before = jobs.size();
      for (const fs::path& file : pictures_in(input)) {
        if (!is_earlier_drawing(file, input))
          jobs.push_back({file, file.lexically_relative(input)});
      }
      if (jobs.size() == before) problems.push_back(input.string() + ": holds no pictures");
    }
    if (!drawings_.empty()) name_drawings(jobs);
    return jobs;
  }

  /// Whether the file lies in the folder for drawings, and that lies inside the input folder.
  bool is_earlier_drawing(const fs::path& file, const fs::path& input) const {
    if (drawings_.empty()) return false;
    std::error_code ignored;
    fs::path folder = input;
    for (const fs::path& part : file.lexically_relative(input).parent_path()) {
      folder /= part;
      if (fs::equivalent(folder, drawings_, ignored)) return true;
    }
    return false;
  }

  /// Pictures of one name get a number, and no drawing replaces a picture that is being read.
  void name_drawings(std::vector<Job>& jobs) const {
    std::set<fs::path> sources;
    for (const Job& job : jobs) sources.insert(fs::weakly_canonical(fs::absolute(job.file)));
    std::set<fs::path> taken;
    for (Job& job : jobs) {
      fs::path name = drawings_ / job.drawing;
      if (job.video && !video_tools().can_write(name)) name += ".mp4";
      if (!job.video && !can_write_picture(name)) name += ".png";
      job.drawing = name;
      for (int copy = 2; !taken.insert(job.drawing).second; ++copy) {
        job.drawing.replace_filename(
            fmt::format("{}-{}{}", name.stem().string(), copy, name.extension().string()));
      }
      require_option(!sources.contains(fs::weakly_canonical(fs::absolute(job.drawing))),
                     "drawing would replace the picture {}; name another folder for --draw",
                     job.drawing.string());
    }
    if (!jobs.empty()) require_writable(jobs.front().drawing);
  }

  void process(Job& job) const {
    try {
      const GrayImage picture = read_picture(job.file);
      job.found = located(job.file.string(), [&] { return find(picture); });
      job.scanned = true;
      if (!drawings_.empty()) draw_marks(job.file, marks_of(job.found, names_), job.drawing);
    } catch (const Error& error) {
      job.problem = error.what();
    }
  }

  std::vector<Detection> find(GrayView picture) const {
    if (crops_) return {{picture.bounds(), detector_->score_crop(picture).score, 1}};
    if (!options_.like_opencv) return detector_->detect(picture, options_.detect);
    std::vector<Detection> found =
        scored_by_neighbors(detector_->detect_like_opencv(picture, *options_.like_opencv));
    std::erase_if(
        found, [&](const Detection& d) { return d.score < options_.detect.min_score.value_or(0); });
    return found;
  }

  ModelArguments models_;
  std::vector<fs::path> inputs_;
  fs::path drawings_;
  Format format_ = Format::kTable;
  bool crops_ = false;
  ScanArguments scan_;

  std::optional<Detector> detector_;
  EvaluateOptions options_;
  std::vector<std::string> names_;
  std::optional<DetectionPrinter> printer_;
  std::size_t pictures_ = 0;
  std::size_t detections_ = 0;
  bool failed_ = false;
};

}  // namespace

Subcommand detect_command() {
  return {
      "detect", "Find objects in pictures and videos",
      "  haarvest detect face photo.jpg --draw out\n"
      "  haarvest detect plates.json photos/ --format csv > plates.csv\n"
      "  haarvest detect face photo.jpg --angles=-45:45:15 --draw out\n"
      "  haarvest detect face clip.mp4 --model profileface --mirrored profileface\n"
      "  haarvest detect haarcascade_frontalface_default.xml photo.jpg --opencv --min-neighbors 5",
      std::make_unique<DetectAction>()};
}

}  // namespace haarvest::cli
