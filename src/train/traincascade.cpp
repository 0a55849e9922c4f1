#include "train/traincascade.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/errors.h"
#include "base/files.h"
#include "base/names.h"
#include "base/outputs.h"
#include "base/random.h"
#include "base/text.h"
#include "model/branch.h"
#include "train/options.h"

namespace haarvest {
namespace {

constexpr Names<Boosting, 4> kBoostTypes{{{"DAB", Boosting::kDiscrete},
                                          {"RAB", Boosting::kReal},
                                          {"LB", Boosting::kLogit},
                                          {"GAB", Boosting::kGentle}}};

TrainOptions options_for(const TrainCascadeFlags& flags) {
  const OpenCvSettings& settings = flags.settings;
  const std::optional<FeatureType> features =
      value_in(kFamilyNames, lower_case(flags.feature_type));
  require_option(features == FeatureType::kHaar || features == FeatureType::kLbp,
                 "no OpenCV since 3.0 can load a HOG cascade; use -featureType HAAR or LBP");
  require_option(!flags.old_layout || features == FeatureType::kHaar,
                 "-baseFormatSave cannot hold {} features; leave one out", flags.feature_type);
  require_range("-numPos", flags.positives, 1, 1e7);
  require_range("-numNeg", flags.negatives, 1, 1e7);
  require_range("-numStages", flags.stages, 1, 1000);
  require_range("-maxDepth", settings.max_depth, 1, 10);
  TrainOptions options{
      .window = flags.window,
      .format = flags.old_layout ? ModelFormat::kOpenCvOld : ModelFormat::kOpenCv,
      .method = Method::kViolaJones,
      .features = features,
      .haar = StageFolder::haar_options(settings.mode),
      .boost = {.algorithm = value_in(kBoostTypes, settings.boost_type).value_or(Boosting::kGentle),
                .weight_trim = settings.weight_trim_rate == 0 ? 1 : settings.weight_trim_rate},
      .learner = {.depth = settings.max_depth},
      .jitter = Jitter::none(),
      .stage = {settings.min_hit_rate, settings.max_false_alarm, flags.stages,
                settings.max_weak_count},
      .validation_share = 0,
      .positives = flags.positives,
      .negatives = flags.negatives,
      .seed = flags.seed,
      .threads = std::max(flags.threads, 0),
      .memory_megabytes = flags.memory_megabytes,
      .time_limit_seconds = flags.time_limit_seconds,
      .checkpoint = flags.folder / "haarvest.checkpoint",
      .checkpoint_seconds = 0};
  describe(options).check();  // Before the target, which a bad rate would put out of range too.
  options.target_false_alarm_rate = std::max(
      std::pow(settings.max_false_alarm, flags.stages) / settings.max_depth, flags.break_ratio);
  return options;
}

/// A short cascade needs so few windows that decoding a long list would be most of its run. All its
/// stages search about twice as many as the last. A pixel has about two, and more once it is
/// mirrored and turned.
void keep_what_is_needed(TrainingData& data, const TrainOptions& options) {
  constexpr std::size_t kEnoughForVariety = 300;
  constexpr double kPixelsPerWindow = 1.25;
  double wanted = kPixelsPerWindow * options.negatives / options.target_false_alarm_rate;
  std::vector<Scene> kept;
  for (const std::size_t index : Random(options.seed).permutation(data.negatives.size())) {
    if (wanted <= 0 && kept.size() >= kEnoughForVariety) {
      data.negatives = std::move(kept);
      return;
    }
    try {
      wanted -=
          static_cast<double>(kept.emplace_back(data.negatives[index]).size(data.read).area());
    } catch (const Error&) {
      return;  // Training then lists all the faulty files.
    }
  }
}

}  // namespace

TrainCascade::TrainCascade(const TrainCascadeFlags& flags)
    : options_(options_for(flags)),
      folder_(flags.folder, flags.window, *options_.features, flags.settings),
      output_(flags.folder / "cascade.xml"),
      done_(folder_.read(flags.stages)) {
  options_.resume = done_.has_value();
  try {
    if (std::filesystem::exists(output_))
      load_cascade(output_);  // OpenCV's trainer may have left it.
  } catch (const Error&) {
    require_replaceable(output_, OutputKind::kDetector);
  }
}

bool TrainCascade::is_complete() const {
  return std::cmp_equal(stages_done(), *options_.stage.stages);
}

void TrainCascade::write_output() const { save_cascade(done_.value(), output_, options_.format); }

TrainResult TrainCascade::train(TrainingData data, TrainCallbacks callbacks) const {
  require_writable(output_);
  const std::size_t listed = data.negatives.size();
  keep_what_is_needed(data, options_);
  if (data.negatives.size() < listed && callbacks.note) {
    callbacks.note(fmt::format("For so few stages, {} of the {} backgrounds are plenty.",
                               data.negatives.size(), listed));
  }
  callbacks.stage = [&, tell = callbacks.stage](const StageReport& report, const Cascade& cascade) {
    if (tell) tell(report, cascade);
    folder_.write_last_stage(*cascade.integral());
    save_cascade(cascade, output_, options_.format);
  };
  TrainResult result = done_ ? train_on(*done_, data, options_, callbacks)
                             : haarvest::train(data, options_, callbacks);
  if (!result.cascade || result.stop == StopReason::kCancelled) return result;
  save_cascade(*result.cascade, output_, options_.format);
  if (result.stop != StopReason::kTimeLimit) std::filesystem::remove(options_.checkpoint);
  return result;
}

}  // namespace haarvest
