#include <cmath>

#include "base/errors.h"
#include "base/files.h"
#include "base/random.h"
#include "console.h"
#include "haarvest/media.h"
#include "model_io/stage_folder.h"
#include "shared_options.h"
#include "subcommands.h"
#include "training_view.h"

namespace haarvest::cli {
namespace {

namespace fs = std::filesystem;

constexpr Names<Boosting, 4> kBoostTypes{{{"DAB", Boosting::kDiscrete},
                                          {"RAB", Boosting::kReal},
                                          {"LB", Boosting::kLogit},
                                          {"GAB", Boosting::kGentle}}};

class TrainCascadeAction final : public Action {
 public:
  void declare(Command& command) override {
    const auto into = [](std::string& target) {
      return [&target](const std::string& word) { target = word; };
    };
    command.option("--data", folder_, "The output folder; a run that it holds is resumed")
        .required();
    command.option("--vec", vec_, "The positives").required();
    command.option("--bg", backgrounds_, "A list or folder of backgrounds").required();
    command.option("--numPos", positives_, "Positives for each stage; fewer will do");
    command.option("--numNeg", negatives_, "Negatives for each stage");
    command.option("--numStages", stages_, "The most stages");
    command.option("-w", window_.width, "Width of the samples");
    command.option("-h", window_.height, "Height of the samples");
    command.words("--stageType", {"BOOST"}, [](const std::string&) {}, "There is only one");
    command.words("--featureType", {"HAAR", "LBP", "HOG"}, into(feature_type_), "[HAAR]");
    command.words("--mode", {"BASIC", "CORE", "ALL"}, into(settings_.mode), "The Haar set [BASIC]");
    command.words("--bt", {"DAB", "RAB", "LB", "GAB"}, into(settings_.boost_type),
                  "The boosting [GAB]");
    command.option("--minHitRate", settings_.min_hit_rate,
                   "Least share of positives that a stage keeps");
    command.option("--maxFalseAlarmRate", settings_.max_false_alarm,
                   "Greatest share of negatives that it passes");
    command.option("--weightTrimRate", settings_.weight_trim_rate,
                   "Share of the weight to fit on; 0 or 1 for all");
    command.option("--maxDepth", settings_.max_depth, "Depth of the trees");
    command.option("--maxWeakCount", settings_.max_weak_count, "The most trees in a stage");
    command.option("--acceptanceRatioBreakValue", break_ratio_,
                   "Stop once this share of windows passes");
    command.option("--precalcValBufSize", unused_buffer_, "Accepted; nothing needs it").automatic();
    command.option("--precalcIdxBufSize", unused_buffer_, "Accepted; nothing needs it").automatic();
    command.option("--numThreads", options_.threads, "[all cores]").automatic();
    command.flag("--baseFormatSave", old_layout_, "Write the old layout");
    command.group("Not in OpenCV");
    command.option("--seed", options_.seed, "The same seed gives the same cascade");
    command.option("--memory", options_.memory_megabytes, "Memory budget in MB");
    command
        .option("--timeLimit", options_.time_limit_seconds,
                "Seconds after which to finish with what there is")
        .automatic();
  }

  Status run(const Command& /*command*/) override {
    translate_flags();
    const StageFolder folder(folder_, window_, options_.features, settings_);
    const fs::path output = folder_ / "cascade.xml";
    const std::optional<Cascade> done = folder.read(stages_);
    const std::size_t stages_done = done ? (*done)->stages.size() : 0;
    if (done && std::cmp_equal(stages_done, stages_)) {
      save_cascade(*done, output, options_.format);
      say(fmt::format("Wrote {} from the {} in the folder.", output.string(),
                      counted(stages_done, "stage")));
      return kDone;
    }
    if (done)
      say(fmt::format("Going on from the {} in {}.", counted(stages_done, "stage"),
                      folder_.string()));

    const TrainingData data = read_data();
    require_writable(output);
    options_.checkpoint = folder_ / "haarvest.checkpoint";
    options_.checkpoint_seconds = 0;
    options_.resume = done.has_value();
    const TrainCallbacks view = training_view([&](const Cascade& cascade) {
      folder.write_last_stage(*cascade);
      save_cascade(cascade, output, options_.format);
    });
    const TrainResult result =
        done ? train_on(*done, data, options_, view) : train(data, options_, view);
    if (!result.cascade || result.stop == StopReason::kCancelled) {
      fail("interrupted. Finished stages are in {}; run the same command to go on",
           output.string());
    }
    save_cascade(*result.cascade, output, options_.format);
    fs::remove(options_.checkpoint);
    say_outcome(result, output);
    return kDone;
  }

 private:
  void translate_flags() {
    require_option(feature_type_ != "HOG",
                   "no OpenCV since 3.0 can load a HOG cascade; use -featureType HAAR or LBP");
    require_option(!old_layout_ || feature_type_ == "HAAR",
                   "-baseFormatSave cannot hold LBP features; leave one out");
    require_range("-numPos", positives_, 1, 1e7);
    require_range("-numNeg", negatives_, 1, 1e7);
    require_range("-numStages", stages_, 1, 1000);
    require_range("-maxDepth", settings_.max_depth, 1, 10);
    options_.threads = std::max(options_.threads, 0);
    options_.window = window_;
    options_.format = old_layout_ ? ModelFormat::kOpenCvOld : ModelFormat::kOpenCv;
    options_.method = Method::kViolaJones;
    options_.features = feature_type_ == "LBP" ? FeatureType::kLbp : FeatureType::kHaar;
    options_.haar = StageFolder::haar_options(settings_.mode);
    options_.boost = {
        .algorithm = value_in(kBoostTypes, settings_.boost_type).value_or(Boosting::kGentle),
        .weight_trim = settings_.weight_trim_rate == 0 ? 1 : settings_.weight_trim_rate};
    options_.learner.depth = settings_.max_depth;
    options_.jitter = Jitter::none();
    options_.validation_share = 0;
    options_.positives = positives_;
    options_.negatives = negatives_;
    options_.stage = {settings_.min_hit_rate, settings_.max_false_alarm, stages_,
                      settings_.max_weak_count};
    options_.target_false_alarm_rate =
        std::max(std::pow(settings_.max_false_alarm, stages_) / settings_.max_depth, break_ratio_);
  }

  TrainingData read_data() const {
    TrainingData data{.read = read_picture};
    data.positives = accept(read_vec(vec_, window_));
    if (std::ssize(data.positives) < positives_) {
      say(fmt::format("-numPos is {}, but {} holds {}; using those.", positives_, vec_.string(),
                      counted(data.positives.size(), "sample")));
    }
    data.negatives = accept_what_there_is(read_backgrounds(backgrounds_));
    keep_what_is_needed(data.negatives);
    return data;
  }

  /// A short cascade needs so few windows that decoding a long list would be most of its run. Even
  /// an uncompressed colour file has two windows for every three bytes, so the margin is over
  /// tenfold.
  void keep_what_is_needed(std::vector<Scene>& backgrounds) const {
    constexpr std::size_t kEnoughForVariety = 400;
    constexpr double kBytesPerWindow = 20;
    double wanted = kBytesPerWindow * negatives_ / options_.target_false_alarm_rate;
    std::vector<Scene> kept;
    for (const std::size_t index : Random(options_.seed).permutation(backgrounds.size())) {
      if (wanted <= 0 && kept.size() >= kEnoughForVariety) {
        say(fmt::format("For so few stages, {} of the {} backgrounds are plenty.", kept.size(),
                        backgrounds.size()));
        backgrounds = std::move(kept);
        return;
      }
      kept.push_back(backgrounds[index]);
      wanted -= static_cast<double>(fs::file_size(kept.back().file));
    }
  }

  fs::path folder_;
  fs::path vec_;
  fs::path backgrounds_;
  int positives_ = 2000;
  int negatives_ = 1000;
  int stages_ = 20;
  Size window_{24, 24};
  std::string feature_type_ = "HAAR";
  OpenCvSettings settings_;
  double break_ratio_ = -1;
  int unused_buffer_ = 0;
  bool old_layout_ = false;
  TrainOptions options_;
};

}  // namespace

Subcommand traincascade_command() {
  return {"traincascade", "Stand in for opencv_traincascade, with its flags",
          "  haarvest traincascade -data out -vec samples.vec -bg bg.txt -numPos 2000 -numNeg 1000 "
          "-numStages 20",
          std::make_unique<TrainCascadeAction>(), true};
}

}  // namespace haarvest::cli
