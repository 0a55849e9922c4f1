#include "train/options.h"

#include "boost/options.h"
#include "model/branch.h"
#include "options/words.h"
#include "propose/integral/haar/options.h"

namespace haarvest {
namespace {

void add_cascade_options(OptionList& list, TrainOptions& o) {
  list.group("Haar and LBP cascades");
  list.add("method", "method", o.method, kMethodNames, "The kind of cascade")
      .automatic("what suits the features; viola-jones for .xml")
      .noted("method");
  list.add("format", "format", o.format, kModelFormatNames, "The format that the model must suit")
      .automatic("that of the output")
      .only(Offered::kInPython)
      .noted("for_opencv");
  list.add("learners", "learners", o.learners, "The longest sequence; not for viola-jones")
      .range(1, 100000)
      .automatic("chosen")
      .noted("most_learners");
  list.add("miss-rate", "miss_rate", o.miss_rate, "The share of positives that it may lose")
      .range(0.0001, 0.5)
      .usually(0.2)
      .only_for("waldboost")
      .noted("miss_rate");
  list.add("psi", "psi", o.psi, "Close a stage when it passes at most this share")
      .range(0.001, 0.99)
      .usually(0.3)
      .only_for("prefix")
      .noted("psi");
  list.add("stages", "stage.stages", o.stage.stages, "The most stages")
      .range(1, 1000)
      .usually(std::int64_t{24})
      .only_for("viola-jones")
      .noted("most_stages");
  list.add("stage-learners", "stage.learners", o.stage.learners, "The most learners in a stage")
      .range(1, 100000)
      .usually(std::int64_t{200})
      .only_for("viola-jones")
      .noted("most_stage_learners");
  list.add("hit-rate", "stage.hit_rate", o.stage.hit_rate,
           "The least share of positives that a stage keeps")
      .range(0.01, 1)
      .usually(0.995)
      .only_for("viola-jones")
      .noted("hit_rate");
  list.add("false-alarm-rate", "stage.false_alarm_rate", o.stage.false_alarm_rate,
           "The greatest share of negatives that a stage passes")
      .range(0.0001, 0.99)
      .usually(0.5)
      .only_for("viola-jones")
      .noted("false_alarm_rate");
}

void add_sample_options(OptionList& list, TrainOptions& o) {
  list.group("Samples");
  list.add("mirror", "mirror", o.mirror, "The object's mirror image is an object too")
      .automatic("with channel features, if the objects face both ways")
      .usually(false)
      .common()
      .noted("mirror");
  const auto has_jitter = [&o] { return o.jitter != Jitter::none(); };
  const auto set_jitter = [&o](const OptionValue& on) {
    o.jitter = std::get<bool>(on) ? Jitter{} : Jitter::none();
  };
  list.add({"jitter",
            "jitter",
            "Use the boxes exactly as they are, but for any jitter that is named",
            {},
            OptionType::kFlag,
            has_jitter,
            set_jitter})
      .noted("jitter", "", "");
  list.add("shift", "jitter.shift", o.jitter.shift,
           "Jitter: how far a box moves, in pixels of the window")
      .range(0, 8)
      .noted("jitter", "shift ");
  list.add("zoom", "jitter.scale", o.jitter.scale, "Jitter: the share by which its size changes")
      .range(0, 0.5)
      .noted("jitter", ", scale ");
  list.add("rotation", "jitter.rotation", o.jitter.rotation,
           "The degrees by which the object may be turned; 180 for any angle")
      .range(0, 180)
      .common()
      .noted("jitter", ", rotation ");
  list.add("perspective", "jitter.perspective", o.jitter.perspective,
           "Jitter: degrees of viewing from a side")
      .range(0, 70)
      .noted("jitter", ", perspective ");
  list.add("light", "jitter.light", o.jitter.light,
           "Jitter: the strength of gamma, contrast, shading, blur and noise")
      .range(0, 3)
      .noted("jitter", ", light ");
  list.add("validation", "validation_share", o.validation_share,
           "The share of the pictures held out to set thresholds")
      .range(0, 0.5)
      .noted("validation_share");
  list.add("positive-samples", "positives", o.positives, "Positives to learn from at a time")
      .range(1, 1e7)
      .automatic("chosen")
      .noted("positive_samples");
  list.add("negative-samples", "negatives", o.negatives, "Negatives to learn from at a time")
      .range(1, 1e7)
      .automatic("chosen")
      .noted("negative_samples");
  list.add("scene-negatives", "scene_negatives", o.scene_negatives,
           "Take no negatives from annotated pictures: not every object in them has a box")
      .noted("scene_negatives");
  list.add("mining-effort", "mining_effort", o.mining_effort,
           "Scales how many windows may be searched for negatives")
      .range(0.001, 1000)
      .noted("mining_effort");
  list.add("target-false-alarm-rate", "target_false_alarm_rate", o.target_false_alarm_rate,
           "Stop once only this share of the background windows passes")
      .range(0, 1)
      .noted("target_false_alarm_rate");
}

void add_run_options(OptionList& list, TrainOptions& o) {
  list.group("Run");
  list.add("seed", "seed", o.seed, "The same seed gives the same model").noted("seed");
  add_threads(list, o.threads);
  list.add("memory", "memory_megabytes", o.memory_megabytes, "The memory budget in MB")
      .range(1, 1e7);
  list.add("time-limit", "time_limit_seconds", o.time_limit_seconds,
           "Seconds after which to finish with what there is")
      .range(0, 1e9)
      .automatic("none")
      .common();
  list.add("resume", "resume", o.resume, "Go on from where an interrupted run was").common();
  list.add("checkpoint-seconds", "checkpoint_seconds", o.checkpoint_seconds,
           "The least time between checkpoints")
      .range(0, 1e9);
}

}  // namespace

OptionList describe(TrainOptions& o) {
  OptionList list;
  list.group("Features");
  list.add("features", "features", o.features, kFamilyNames,
           "The kind of feature; channels make a colour model without deep channels")
      .automatic("chosen from the data")
      .noted("features");
  list.add("one-class", "one_class", o.one_class, "Take all the classes as one")
      .common()
      .noted("one_class");
  list.add("colour", "colour", o.colour,
           "Colour models: learn from gray copies of the pictures, for a gray camera")
      .noted("colour");
  list.add("effort", "effort", o.effort,
           "Scales a colour model's size and training time; 0.1 for a quick trial")
      .common()
      .range(0.02, 8)
      .noted("effort");
  list.add("flash", "flash_kilobytes", o.flash_kilobytes,
           "The KB of flash that the model's C export may take, with its code")
      .range(1, 1e6)
      .automatic("any")
      .noted("flash");
  list.add("window", "window", o.window, "Haar and LBP: the size at which the model sees an object")
      .range(4, kMaxTrainingSide)
      .automatic("chosen from the boxes")
      .noted("window");
  add_haar_options(list, o.haar);
  list.add("min-deviation", "min_deviation", o.min_deviation,
           "Haar: windows with no more deviation are flat, and rejected")
      .range(0, 100)
      .automatic("5 with bins, else 10; less for dim objects")
      .noted("min_deviation");
  add_sample_options(list, o);
  add_cascade_options(list, o);
  add_boosting_options(list, o.boost, o.learner, "16 bins; stumps for viola-jones and LBP",
                       "1; 0.4 with bins");
  add_run_options(list, o);
  return list;
}

OptionList describe(RecalibrateOptions& o) {
  OptionList list;
  list.add("recall", "recall", o.recall, "The share of the objects to be found, such as 0.95")
      .range(0.001, 1)
      .automatic("any")
      .common();
  list.add("weak-per-window", "weak_per_window", o.weak_per_window,
           "The most weak classifiers a window; fewer is faster")
      .range(0.1, 1e6)
      .automatic("any")
      .common();
  return list;
}

}  // namespace haarvest
