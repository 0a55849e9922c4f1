#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "haarvest/boost.h"
#include "haarvest/cascade.h"
#include "haarvest/dataset.h"
#include "haarvest/evaluate.h"
#include "haarvest/features.h"

namespace haarvest {

enum class Method {
  kViolaJones,  ///< Stages, each boosted afresh. OpenCV can run it.
  kPrefix,      ///< Belykh's: one sequence, cut where it loses no training positive.
  kWaldBoost,   ///< One sequence, with a threshold after every learner.
  kBootstrap,   ///< For channel features: rounds of mining and boosting, then a refiner.
};

/// The limits of the random changes made to positives. Without them a cascade misses objects that
/// fall between the scan's positions.
struct Jitter {
  double shift = 0.7;      ///< In pixels of the window.
  double scale = 0.07;     ///< As a share of the size.
  double rotation = 10;    ///< Degrees within the picture.
  double perspective = 0;  ///< Degrees by which the object may be seen from a side, above or below.
  double light = 1;        ///< Strength of gamma, contrast, shading, blur and noise. 0: none.

  static Jitter none() { return {0, 0, 0, 0, 0}; }
  bool operator==(const Jitter&) const = default;
};

/// Viola and Jones's targets.
struct StageTargets {
  std::optional<double> hit_rate;          ///< d: the least share of positives that a stage keeps.
  std::optional<double> false_alarm_rate;  ///< f: the greatest share of negatives that it passes.
  std::optional<int> stages;
  std::optional<int> learners;  ///< The most in one stage.
  bool operator==(const StageTargets&) const = default;
};

/// docs/options.md has the ranges, and what is taken for those that are unset.
struct TrainOptions {
  Size window;  ///< Empty: chosen from the boxes.
  /// The object's mirror image is an object too. Unset: only with channel features, and only if the
  /// objects are seen to face both ways.
  std::optional<bool> mirror;
  /// Where the model will be saved. For OpenCV's layouts, what is left open is chosen to suit them,
  /// and what they cannot hold is refused.
  ModelFormat format = ModelFormat::kJson;
  /// Unset: the one that `stage`, `psi` or `miss_rate` belongs to, if that is set. Else Viola-Jones
  /// for OpenCV, and the one that suits the features otherwise.
  std::optional<Method> method;

  /// Unset: chosen from the data. Channel features then get deep channels beside them, unless there
  /// is a budget of flash.
  std::optional<FeatureType> features;
  /// Channel features, like the next two: take all the annotations' classes as one.
  bool one_class = false;
  bool colour = true;  ///< Use the pictures' colour, if they have any.
  double effort = 1;   ///< Scales the trees and the mining, and so the time and the model's size.
  HaarOptions haar;
  BoostOptions boost;
  LearnerOptions learner;  ///< By default, stumps for Viola-Jones and 16 bins for the others.
  /// If set, it replaces `learner`. Its models need WeakModel::as_weak_classifier.
  std::shared_ptr<const WeakLearner> custom_learner;
  Jitter jitter;

  StageTargets stage;               ///< Viola-Jones.
  int learners = 0;                 ///< Prefix and WaldBoost: the longest sequence. 0: chosen.
  std::optional<double> psi;        ///< Prefix: a stage closes when it passes at most this.
  std::optional<double> miss_rate;  ///< WaldBoost's alpha: the most positives it may lose.
  double target_false_alarm_rate = 1e-9;  ///< F: stop once the cascade passes at most this share.

  /// Of the pictures, held out to set thresholds. With 0 they are set on the training samples.
  double validation_share = 0.12;
  int positives = 0;  ///< Samples to learn from at a time. 0: chosen.
  int negatives = 0;
  /// The limit of the flat-window rule. Unset: 5 with bins and otherwise OpenCV's 10, or lower for
  /// dim objects.
  std::optional<double> min_deviation;
  bool scene_negatives = true;  ///< Also take negatives from the unlabelled parts of scenes.
  double mining_effort = 1;     ///< Scales how many windows may be searched for negatives.

  std::uint64_t seed = 1;
  int threads = 0;                ///< 0: all cores. The model does not depend on it.
  int memory_megabytes = 1800;    ///< Beyond this, pictures are read again instead of being kept.
  double time_limit_seconds = 0;  ///< 0: none.

  /// If set, the run's state is saved here from time to time. The caller removes it afterwards,
  /// unless it may go on. While one run uses it, another is refused.
  std::filesystem::path checkpoint;
  double checkpoint_seconds = 5;
  /// Go on from the checkpoint, if there is one, to the model of an unbroken run.
  bool resume = false;

  /// The most flash that the model's C export may take, with its code, in thousands of bytes. 0: no
  /// limit.
  int flash_kilobytes = 0;
};

struct TrainingData {
  std::vector<Scene> positives;
  std::vector<Scene> negatives;
  PictureReader read;  ///< For scenes that are files.
  /// The set's own validation split, if it has one. Nothing is learnt from it.
  std::vector<Scene> validation;
  std::vector<std::string> classes;  ///< As the set orders them. Some may have no boxes.
};

/// A Viola-Jones stage, or a stretch of a sequence.
struct StageReport {
  int number = 0;  ///< From 1.
  int learners = 0;
  int total_learners = 0;
  double hit_rate = 1;  ///< On validation samples, like the next.
  double false_alarm_rate = 1;
  double overall_hit_rate = 1;
  double overall_false_alarm_rate = 1;  ///< Per window that is not flat.
  int positives = 0;                    ///< Samples that it learnt from.
  int negatives = 0;
  double seconds = 0;
  std::string summary;  ///< Set for a step that has no rates or samples to report: what it was.
};

struct TrainProgress {
  std::string activity;
  double fraction = 0;  ///< A rough share of the whole run.
};

/// All are called on the thread that called train.
struct TrainCallbacks {
  std::function<bool(const TrainProgress&)> progress;  ///< Return false to cancel.
  std::function<void(const std::string&)> note;        ///< What was chosen or noticed, in words.
  /// With the usable model so far.
  std::function<void(const StageReport&, const Cascade&)> stage;
};

enum class StopReason {
  kTargetReached,
  kLongEnough,  ///< The stages or learners asked for.
  kOutOfNegatives,
  kOutOfPositives,
  kInseparable,
  kTimeLimit,
  kCancelled,
};

/// The verdict of the held-out pictures. A fair model works, but misses or invents many objects.
/// It is unmeasured if they find no fault, but lack a class or are from a video that it learnt
/// from.
enum class Quality { kUnmeasured, kPoor, kFair, kUsable };

struct TrainResult {
  std::optional<Cascade> cascade;  ///< Unset only if cancelled before the first stage.
  StopReason stop = StopReason::kLongEnough;
  std::string explanation;          ///< Why it stopped, in plain words.
  std::vector<std::string> advice;  ///< What would improve the model.
  std::vector<StageReport> stages;
  double seconds = 0;
  /// If it is poor or fair, the first advice is the likeliest cause.
  Quality quality = Quality::kUnmeasured;
  std::optional<Evaluation> held_out;  ///< The finished detector on those pictures.
};

/// Trains a cascade. Bad options and data throw before the long work starts.
TrainResult train(const TrainingData& data, const TrainOptions& options = {},
                  const TrainCallbacks& callbacks = {});

/// Adds Viola-Jones stages to a cascade, whose window and features override the options'.
TrainResult train_on(const Cascade& start, const TrainingData& data, TrainOptions options = {},
                     const TrainCallbacks& callbacks = {});

/// Cuts the sequence of a prefix or WaldBoost model again by Belykh's rule, with options.psi.
TrainResult recut(const Cascade& trained, const TrainingData& data, TrainOptions options = {},
                  const TrainCallbacks& callbacks = {});

/// A window with the boxes' median shape and about 600 pixels, or fewer for small boxes.
Size choose_window(const std::vector<Size>& boxes);

struct RecalibrateOptions {
  std::optional<double> recall;           ///< The share of the objects to be found.
  std::optional<double> weak_per_window;  ///< The most weak classifiers a window, on average.
  DetectOptions detect;
};

struct Recalibration {
  Cascade cascade;
  Evaluation before;
  Evaluation after;
};

/// Moves all of a model's thresholds together to meet the wishes on these scenes, with as few false
/// detections as that allows. Throws Error, with what can be reached, if they cannot be met.
Recalibration recalibrate(const Cascade& cascade, const std::vector<Scene>& scenes,
                          const PictureReader& read, const RecalibrateOptions& options,
                          const ProgressCallback& progress = {});

}  // namespace haarvest
