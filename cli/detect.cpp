#include <algorithm>

#include "base/errors.h"
#include "base/files.h"
#include "base/parallel.h"
#include "console.h"
#include "counting_arguments.h"
#include "detection_output.h"
#include "haarvest/media.h"
#include "image/turned_box.h"
#include "jobs/input_files.h"
#include "jobs/saved_labels.h"
#include "media/quick_start.h"
#include "output.h"
#include "shared_options.h"
#include "subcommands.h"

namespace haarvest::cli {
namespace {

namespace fs = std::filesystem;

/// So many pictures at a time, so that one is decoded while another is scanned.
constexpr std::size_t kBatch = 16;

struct Job {
  InputFile input;
  fs::path drawing;
  fs::path crop_stem;  ///< Within the folder for crops, or for their class.
  bool scanned = false;
  std::vector<Detection> found;
  std::string problem;
};

/// A class's name as that of a folder.
std::string folder_name(std::string name) {
  std::ranges::replace(name, '/', '_');
  std::ranges::replace(name, '\\', '_');
  return name.starts_with('.') ? "_" + name : name;
}

class DetectAction final : public Action {
 public:
  void declare(Command& command) override {
    models_.declare_first(command);
    command
        .option("pictures", inputs_,
                "Pictures, folders of them, videos, a camera number, an address, or - for a pipe")
        .required();
    command.choice("--format", layout_.format, kFormatNames, "Of the results [table]");
    command.flag("--count", layout_.counts,
                 "Give each picture's count of each class, in place of boxes");
    zone_arguments_.declare_polygons(command);
    classes_.declare(command);
    command.option("--draw", drawings_, "A folder for copies of the inputs with their boxes");
    command.group("Crops and labels");
    command.option("--save-crops", crops_, "A folder for a picture of each object, turned upright");
    command.option("--margin", margin_,
                   "With --save-crops: share of a box's width or height to add on each side");
    declare_saved_labels(command, labels_);
    command.flag("--whole-picture", whole_pictures_,
                 "Do not search: accept or reject each picture as one object");
    command.flag("--crops", whole_pictures_, "Another name for --whole-picture");
    declare_streams(command, video_options_);
    models_.declare_others(command);
    scan_.declare(command);
    declare_region(command, scan_.detect);
  }

  Status run(const Command& command) override {
    layout_.frames = std::ranges::any_of(
        inputs_, [](const fs::path& input) { return InputFile::of(input).video; });
    if (!layout_.frames && inputs_.size() <= kBatch && !labels_.wanted())
      expect_only_pictures(inputs_);
    layout_.zones = zone_arguments_.parse();
    detector_ = models_.load();
    options_ = scan_.resolve(command, *detector_);
    legend_.emplace(*detector_, models_.names());
    classes_.resolve(*legend_);
    layout_.classes = classes_.indices();
    video_options_.colour = detector_->uses_colour();
    video_options_.threads = options_.detect.threads;
    check_options(command);

    labels_.check(layout_.frames);
    std::vector<std::string> problems;
    std::vector<Job> jobs = list_jobs(problems);
    name_outputs(jobs);
    failed_ = say_errors(problems);

    for (const Job& job : jobs)
      layout_.name_width = std::max(layout_.name_width, job.input.shown.size());
    printer_.emplace(DetectionFields{*legend_, !options_.detect.angles.empty(), whole_pictures_},
                     layout_);
    run_all(jobs);
    printer_->finish();
    failed_ |= !labels_.write(*legend_, "Correct them before you train on them.", console());
    if (layout_.format == Format::kTable) say_summary();
    return failed_ ? kFailed : kDone;
  }

 private:
  void check_options(const Command& command) const {
    const DetectOptions& search = options_.detect;
    require_option(
        !whole_pictures_ || (detector_->cascades().size() == 1 && search.angles.empty() &&
                             search.region.empty() && !search.equalize),
        "--whole-picture scores pictures as they are, with one model");
    require_option(!whole_pictures_ || legend_->classes().size() == 1,
                   "--whole-picture does not tell classes apart; leave it out for this model");
    require_option(layout_.zones.empty() || layout_.counts, "--zone needs --count");
    require_option(!crops_.empty() || !command.given("--margin"), "--margin needs --save-crops");
    require_range("the margin", margin_, 0, 10);
    if (command.given("--crops") && crops_.empty()) {
      say("--crops means --whole-picture, and saves nothing. To cut objects out, use --save-crops "
          "FOLDER.");
    }
  }

  void say_summary() const {
    const std::string pictures = counted(pictures_, layout_.frames ? "frame" : "picture");
    say(fmt::format("{}{}{}.",
                    whole_pictures_ ? fmt::format("{} of {} accepted", detections_, pictures)
                                    : counted(detections_, "detection") + " in " + pictures,
                    drawings_.empty() ? "" : ", drawn in " + drawings_.string(),
                    crops_.empty() ? "" : ", cut out into " + crops_.string()));
  }

  void run_all(std::span<Job> jobs) {
    for (std::size_t first = 0; first < jobs.size();) {
      if (interrupted()) {
        say_error("interrupted before " + jobs[first].input.shown);
        failed_ = true;
        return;
      }
      if (jobs[first].input.video) {
        run_video(jobs[first++]);
        continue;
      }
      if (first > 0)
        show_progress(static_cast<double>(first) / static_cast<double>(jobs.size()), "detecting");
      std::size_t end = first;
      while (end < std::min(first + kBatch, jobs.size()) && !jobs[end].input.video) ++end;
      run_pictures(jobs.subspan(first, end - first));
      first = end;
    }
  }

  void run_pictures(std::span<Job> batch) {
    with_threads(options_.detect.threads,
                 [&] { parallel_for(batch.size(), [&](std::size_t i) { process(batch[i]); }); });
    end_progress();
    for (Job& job : batch) {
      if (job.scanned) print(job.input, std::nullopt, std::exchange(job.found, {}));
      say_error(job.problem);
      failed_ |= !job.problem.empty();
    }
    std::fflush(stdout);
  }

  void run_video(const Job& job) {
    const FrameWork work = [&](const Frame& frame) {
      const std::vector<Detection> found = find(frame.picture);
      print(job.input, frame.number, found);
      write_crops(frame.bgr, frame.gray.size(), crops_of(job, frame.number, found));
      return marks_for(found, frame.gray.size());
    };
    try {
      failed_ |= play({job.input.source, job.drawing, "detecting", video_options_}, work).failed;
    } catch (const Error& error) {
      say_error(error.what());
      failed_ = true;
    }
  }

  void process(Job& job) const {
    const fs::path& file = job.input.source;
    try {
      const bool as_it_is = whole_pictures_ || options_.like_opencv;
      const Picture picture =
          as_it_is ? read_picture(file) : read_for_search(file, *detector_, options_.detect);
      job.found = located(job.input.shown, [&] { return find(picture); });
      job.scanned = true;
      if (!drawings_.empty())
        draw_marks(file, marks_for(job.found, picture.whole_size()), job.drawing);
      write_crops(file, crops_of(job, std::nullopt, job.found));
    } catch (const Error& error) {
      job.problem = error.what();
    }
  }

  std::vector<Mark> marks_for(const std::vector<Detection>& found, Size picture) const {
    const std::vector<Detection> objects = accepted(found);
    std::vector<Mark> marks;
    for (const Zone& zone : layout_.zones) {
      const auto is_inside = [&](const Detection& object) { return zone.holds(object.box); };
      add_marks(zone, fmt::format("{}: {}", zone.name, std::ranges::count_if(objects, is_inside)),
                picture, marks);
    }
    std::ranges::move(marks_of(objects, *legend_), std::back_inserter(marks));
    return marks;
  }

  /// Without a whole picture that was rejected.
  static std::vector<Detection> accepted(std::vector<Detection> found) {
    std::erase_if(found, [](const Detection& detection) { return detection.score < 0; });
    return found;
  }

  void print(const InputFile& input, std::optional<std::size_t> frame,
             const std::vector<Detection>& found) {
    const std::vector<Detection> objects = accepted(found);
    printer_->print(input.shown, frame, layout_.counts ? objects : found);
    labels_.add(input.source, objects, *legend_);
    ++pictures_;
    detections_ += objects.size();
  }

  /// They are numbered from 1, in the order of the results.
  std::vector<Crop> crops_of(const Job& job, std::optional<std::size_t> frame,
                             const std::vector<Detection>& found) const {
    std::vector<Crop> crops;
    if (crops_.empty()) return crops;
    for (const Detection& detection : accepted(found)) {
      fs::path file = crops_ / folder_name(legend_->name_of(detection)) / job.crop_stem;
      file += fmt::format("{}_{}.png", frame ? fmt::format("_frame{:06}", *frame) : "",
                          crops.size() + 1);
      outputs_.check(file, OutputKind::kCutout);
      crops.push_back({with_margin(detection.box, margin_), detection.angle, file});
    }
    return crops;
  }

  std::vector<Job> list_jobs(std::vector<std::string>& problems) const {
    std::vector<Job> jobs;
    for (const fs::path& input : inputs_) {
      if (is_stream(input) || !fs::is_directory(input)) {
        jobs.push_back({InputFile::of(input)});
        continue;
      }
      const std::size_t before = jobs.size();
      std::vector<std::string> notes;
      for (const fs::path& file : pictures_in(input, &notes)) {
        if (!is_earlier_output(file, input, drawings_) && !is_earlier_output(file, input, crops_))
          jobs.push_back({{file, file.string(), file.lexically_relative(input)}});
      }
      if (jobs.size() == before) problems.push_back(input.string() + ": holds no pictures");
      for (const std::string& note : notes) say(note);
    }
    std::vector<fs::path> sources;
    for (const Job& job : jobs) {
      if (!job.input.video) sources.push_back(job.input.source);
    }
    say_unread_pages(sources);
    return jobs;
  }

  /// Pictures of one name get a number.
  void name_outputs(std::vector<Job>& jobs) {
    if (drawings_.empty() && crops_.empty()) return;
    for (const Job& job : jobs) outputs_.protect(job.input.source);
    UniqueNames drawings;
    UniqueNames stems;
    for (Job& job : jobs) {
      if (!crops_.empty())
        job.crop_stem =
            stems.take(fs::path(job.input.name).replace_extension(".png")).replace_extension();
      if (drawings_.empty()) continue;
      fs::path name = drawings_ / job.input.name;
      if (job.input.video && !video_tools().can_write(name)) name += ".mp4";
      if (!job.input.video && !can_write_picture(name)) name += ".png";
      job.drawing = drawings.take(name);
      outputs_.add(job.drawing, OutputKind::kDrawing);
    }
    if (!jobs.empty() && !drawings_.empty()) require_writable(jobs.front().drawing);
  }

  std::vector<Detection> find(PictureView picture) const {
    require_inside(layout_.zones, picture.whole_size(), options_.detect.region);
    if (whole_pictures_) return {{picture.bounds(), detector_->score_crop(picture).score, 1}};
    std::vector<Detection> found =
        options_.like_opencv
            ? scored_by_neighbors(detector_->detect_like_opencv(picture, *options_.like_opencv))
            : detector_->detect(picture, options_.detect);
    std::erase_if(found, [&](const Detection& d) {
      return d.score < options_.detect.min_score.value_or(0) || !classes_.has(legend_->class_of(d));
    });
    return found;
  }

  ModelArguments models_;
  std::vector<fs::path> inputs_;
  fs::path drawings_;
  fs::path crops_;
  double margin_ = 0.1;
  SavedLabels labels_;
  ClassChoice classes_;
  ZoneArguments zone_arguments_;
  DetectionPrinter::Layout layout_;
  bool whole_pictures_ = false;
  VideoOptions video_options_;
  ScanArguments scan_;

  std::optional<Detector> detector_;
  EvaluateOptions options_;

  std::optional<Legend> legend_;
  std::optional<DetectionPrinter> printer_;
  Outputs outputs_{read_mark};
  std::size_t pictures_ = 0;
  std::size_t detections_ = 0;
  bool failed_ = false;
};

}  // namespace

Subcommand detect_command() {
  return {
      "detect", "Find, count or cut out objects in pictures and videos",
      "  haarvest detect face photo.jpg --draw out\n"
      "  haarvest detect plates.json photos/ --format csv > plates.csv\n"
      "  haarvest detect plates.json photos/ --save-crops plates\n"
      "  haarvest detect cells.json slides/ --count --format csv\n"
      "  haarvest detect cars.json lot.jpg --count --class car --zone "
      "east=0,0,400,0,400,300,0,300\n"
      "  haarvest detect face photo.jpg --angles=-45:45:15 --draw out\n"
      "  haarvest detect face clip.mp4 --model profileface --mirrored profileface\n"
      "  haarvest detect haarcascade_frontalface_default.xml photo.jpg --opencv --min-neighbors 5",
      std::make_unique<DetectAction>()};
}

}  // namespace haarvest::cli
