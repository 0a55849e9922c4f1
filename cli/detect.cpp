#include <set>

#include "base/errors.h"
#include "base/json.h"
#include "base/parallel.h"
#include "console.h"
#include "haarvest/media.h"
#include "output.h"
#include "shared_options.h"
#include "subcommands.h"

namespace haarvest::cli {
namespace {

namespace fs = std::filesystem;

struct Job {
  fs::path file;
  fs::path drawing;  ///< Where it is drawn, within the folder for drawings.
  bool scanned = false;
  std::vector<Detection> found;
  std::string problem;
};

/// Prints each picture's detections as they come.
class Printer {
 public:
  Printer(Format format, const std::vector<Job>& jobs) : format_(format) {
    for (const Job& job : jobs) name_width_ = std::max(name_width_, job.file.native().size());
    if (format == Format::kCsv) fmt::print("{}", kDetectionHeader);
    if (format == Format::kJson) fmt::print("[");
    if (format == Format::kTable) print_columns("image", "x", "y", "width", "height", "score");
  }

  void print(const Job& job) {
    std::string objects;
    for (const Detection& detection : job.found) {
      const Rect& box = detection.box;
      if (format_ == Format::kCsv) {
        fmt::print("{}", csv_row(job.file, detection));
      } else if (format_ == Format::kTable) {
        print_columns(job.file.string(), box.x, box.y, box.width, box.height,
                      fmt::format("{:.2f}", detection.score));
      } else {
        objects += fmt::format(
            R"({}{{"x": {}, "y": {}, "width": {}, "height": {}, "score": {:.7g}}})",
            objects.empty() ? "" : ", ", box.x, box.y, box.width, box.height, detection.score);
      }
    }
    if (format_ != Format::kJson) return;
    fmt::print("{}\n  {{\"image\": {}, \"detections\": [{}]}}", std::exchange(separator_, ","),
               json_string(job.file.string()), objects);
  }

  void finish() const {
    if (format_ == Format::kJson) fmt::print("\n]\n");
  }

 private:
  template <typename... Values>
  void print_columns(const std::string& name, const Values&... values) const {
    fmt::print("{:{}}", name, name_width_);
    fmt::print(" {:>6} {:>6} {:>6} {:>6} {:>9}\n", values...);
  }

  Format format_;
  std::size_t name_width_ = 5;
  const char* separator_ = "";
};

class DetectAction final : public Action {
 public:
  void declare(Command& command) override {
    command.option("model", model_, "A model file, `face`, or a stock cascade's name").required();
    command.option("pictures", inputs_, "Pictures, and folders of them").required();
    command.choice("--format", format_, kFormatNames, "Of the results [table]");
    command.option("--draw", drawings_, "A folder for copies of the pictures with their boxes");
    command.flag("--crops", crops_,
                 "Score each whole picture as one window; a rejected one scores under 0");
    scan_.declare(command);
  }

  Status run(const Command& command) override {
    const Detector detector(load_cascade(model_));
    const EvaluateOptions options = scan_.resolve(command, detector.cascade()->window);
    std::vector<std::string> problems;
    std::vector<Job> jobs = list_jobs(problems);
    bool failed = say_errors(problems);

    // A few pictures at a time, so that one is decoded while another is scanned.
    constexpr std::size_t kBatch = 16;
    Printer printer(format_, jobs);
    std::size_t pictures = 0;
    std::size_t detections = 0;
    for (std::size_t first = 0; first < jobs.size(); first += kBatch) {
      const std::span<Job> batch =
          std::span(jobs).subspan(first, std::min(kBatch, jobs.size() - first));
      if (first > 0)
        show_progress(static_cast<double>(first) / static_cast<double>(jobs.size()), "detecting");
      with_threads(options.detect.threads, [&] {
        parallel_for(batch.size(), [&](std::size_t i) { process(detector, options, batch[i]); });
      });
      end_progress();
      for (Job& job : batch) {
        if (job.scanned) printer.print(job);
        say_error(job.problem);
        failed |= !job.problem.empty();
        pictures += job.scanned ? 1 : 0;
        detections += std::exchange(job.found, {}).size();
      }
      std::fflush(stdout);
    }
    printer.finish();
    if (format_ == Format::kTable) {
      say(fmt::format("{} in {}{}.", counted(detections, "detection"), counted(pictures, "picture"),
                      drawings_.empty() ? "" : ", drawn in " + drawings_.string()));
    }
    return failed ? kFailed : kDone;
  }

 private:
  std::vector<Job> list_jobs(std::vector<std::string>& problems) const {
    std::vector<Job> jobs;
    for (const fs::path& input : inputs_) {
      if (!fs::is_directory(input)) {
        jobs.push_back({input, input.filename()});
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
      if (!can_write_picture(name)) name += ".png";
      job.drawing = name;
      for (int copy = 2; !taken.insert(job.drawing).second; ++copy) {
        job.drawing.replace_filename(
            fmt::format("{}-{}{}", name.stem().string(), copy, name.extension().string()));
      }
      require_option(!sources.contains(fs::weakly_canonical(fs::absolute(job.drawing))),
                     "drawing would replace the picture {}; name another folder for --draw",
                     job.drawing.string());
    }
    if (!jobs.empty()) require_picture_output(jobs.front().drawing);
  }

  void process(const Detector& detector, const EvaluateOptions& options, Job& job) const {
    try {
      job.found = find(detector, options, read_picture(job.file));
      job.scanned = true;
      if (!drawings_.empty()) draw_detections(job.file, job.found, job.drawing);
    } catch (const Error& error) {
      job.problem = error.what();
    }
  }

  std::vector<Detection> find(const Detector& detector, const EvaluateOptions& options,
                              GrayView picture) const {
    if (crops_) return {{picture.bounds(), detector.score_crop(picture).score, 1}};
    if (!options.like_opencv) return detector.detect(picture, options.detect);
    std::vector<Detection> found =
        scored_by_neighbors(detector.detect_like_opencv(picture, *options.like_opencv));
    std::erase_if(
        found, [&](const Detection& d) { return d.score < options.detect.min_score.value_or(0); });
    return found;
  }

  fs::path model_;
  std::vector<fs::path> inputs_;
  fs::path drawings_;
  Format format_ = Format::kTable;
  bool crops_ = false;
  ScanArguments scan_;
};

}  // namespace

Subcommand detect_command() {
  return {
      "detect", "Find objects in pictures",
      "  haarvest detect face photo.jpg --draw out\n"
      "  haarvest detect plates.json photos/ --format csv > plates.csv\n"
      "  haarvest detect haarcascade_frontalface_default.xml photo.jpg --opencv --min-neighbors 5",
      std::make_unique<DetectAction>()};
}

}  // namespace haarvest::cli
