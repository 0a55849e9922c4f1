#include "base/errors.h"
#include "console.h"
#include "output.h"
#include "run_files.h"
#include "shared_options.h"
#include "subcommands.h"
#include "training_view.h"

namespace haarvest::cli {
namespace {

namespace fs = std::filesystem;

/// What `train` and `recut` share: the data, the samples made from it, and the care of the run.
class TrainingAction : public Action {
 protected:
  void declare_data(Command& command) {
    data_.declare(command).required();
    command
        .option("-o,--output", output_,
                "The model: NAME.json, or NAME.xml for one that OpenCV can run")
        .required();
    command.flag("--mirror", options_.mirror, "The object's mirror image is an object too");
  }

  void declare_samples(Command& command) {
    Jitter& jitter = options_.jitter;
    command.group("Samples");
    command.option("--rotation", jitter.rotation, "Jitter: degrees of turning within the picture");
    command.option("--perspective", jitter.perspective, "Jitter: degrees of viewing from a side");
    command.option("--shift", jitter.shift, "Jitter: pixels of the window");
    command.option("--zoom", jitter.scale, "Jitter: share of the size");
    command.option("--light", jitter.light,
                   "Jitter: strength of gamma, contrast, shading, blur and noise");
    command.flag("--no-jitter", no_jitter_, "Use the boxes exactly as they are");
    command.option("--validation", options_.validation_share,
                   "Share of the pictures held out to set thresholds");
    command.option("--positive-samples", options_.positives, "Positives to learn from at a time")
        .automatic();
    command.option("--negative-samples", options_.negatives, "Negatives to learn from at a time")
        .automatic();
    command.flag("--no-scene-negatives", options_.scene_negatives,
                 "Take no negatives from annotated pictures: not every object in them has a box",
                 false);
    command.option("--mining-effort", options_.mining_effort,
                   "Scales how many windows may be searched for negatives");
    command.option("--target-false-alarm-rate", options_.target_false_alarm_rate,
                   "F: stop once this share of background windows passes");
    command.group("Run");
    command.option("--seed", options_.seed, "The same seed gives the same model");
    declare_threads(command, options_.threads);
    command.option("--memory", options_.memory_megabytes, "Memory budget in MB");
    command
        .option("--time-limit", options_.time_limit_seconds,
                "Seconds after which to finish with what there is")
        .automatic();
    command.flag("--resume", options_.resume, "Go on from where an interrupted run was");
    command.option("--checkpoint-seconds", options_.checkpoint_seconds,
                   "Least time between checkpoints");
  }

  using Train =
      std::function<TrainResult(const TrainingData&, const TrainOptions&, const TrainCallbacks&)>;

  Status run_with(const Train& train) {
    for (const auto* inputs : {&data_.positives, &data_.negatives}) {
      for (const fs::path& input : *inputs) require_other_file(output_, input);
    }
    if (no_jitter_) options_.jitter = Jitter::none();
    options_.format = format_for(output_);
    const TrainingData data = data_.read(options_.window);
    const RunFiles files(output_,
                         [](const fs::path& file) { return load_cascade(file)->provenance; });
    options_.checkpoint = files.checkpoint;
    const TrainResult result =
        train(data, options_,
              training_view([&](const Cascade& cascade) { save_cascade(cascade, files.so_far); }));
    if (!result.cascade) fail("interrupted before the first stage");
    if (result.stop == StopReason::kCancelled) {
      save_cascade(*result.cascade, files.so_far);
      fail("interrupted. The model so far is {}; run the same command with --resume to go on",
           files.so_far.string());
    }
    save_cascade(*result.cascade, output_);
    files.clean_up();
    say_outcome(result, output_);
    return kDone;
  }

  DataArguments data_;
  fs::path output_;
  TrainOptions options_;
  bool no_jitter_ = false;
};

class TrainAction final : public TrainingAction {
 public:
  void declare(Command& command) override {
    declare_data(command);
    command.option("--window", options_.window,
                   "The smallest object to be found [chosen from the boxes]");
    command.choice("--method", options_.method, kMethodNames,
                   "The kind of cascade [waldboost; viola-jones for .xml]");
    command.group("Features");
    command.choice("--features", options_.features, kFeatureTypeNames,
                   "The kind of feature [haar]");
    declare_haar(command, options_.haar);
    command.option("--min-deviation", options_.min_deviation,
                   "Windows with no more deviation are flat, and rejected [5 with bins, else 10; "
                   "less for dim objects]");
    declare_boosting(command, options_.boost, options_.learner, "16 bins; stumps for viola-jones");
    command.group("Cascade");
    command
        .option("--learners", options_.learners, "waldboost, prefix: the longest sequence [1024]")
        .automatic();
    command.option("--miss-rate", options_.miss_rate,
                   "waldboost: alpha, the share of positives it may lose");
    command.option("--psi", options_.psi,
                   "prefix: close a stage when it passes at most this share");
    command.option("--stages", options_.stage.stages, "viola-jones: the most stages");
    command.option("--stage-learners", options_.stage.learners,
                   "viola-jones: the most learners in a stage");
    command.option("--hit-rate", options_.stage.hit_rate,
                   "viola-jones: d, the least share of positives a stage keeps");
    command.option("--false-alarm-rate", options_.stage.false_alarm_rate,
                   "viola-jones: f, the greatest share of negatives a stage passes");
    declare_samples(command);
  }

  Status run(const Command& command) override {
    for (const auto& [word, method] : kMethodOptions) {
      const std::string name = "--" + std::string(word);
      if (!command.given(name)) continue;
      require_option(options_.method.value_or(method) == method, "{} belongs to --method {}", name,
                     name_in(kMethodNames, method));
      options_.method = method;
    }
    return run_with(train);
  }
};

class RecutAction final : public TrainingAction {
 public:
  void declare(Command& command) override {
    command.option("model", model_, "A prefix or waldboost model").required();
    command.option("--psi", options_.psi, "Close a stage when it passes at most this share")
        .required();
    declare_data(command);
    declare_samples(command);
  }

  Status run(const Command& /*command*/) override {
    const Cascade trained = load_cascade(model_);
    options_.window = trained->window;
    return run_with(
        [&](const TrainingData& data, const TrainOptions& options,
            const TrainCallbacks& callbacks) { return recut(trained, data, options, callbacks); });
  }

 private:
  fs::path model_;
};

}  // namespace

Subcommand train_command() {
  return {"train", "Train a detector",
          "  haarvest train --positives faces.txt --negatives backgrounds/ --mirror -o face.json\n"
          "  haarvest train --positives voc/ --class raccoon -o raccoon.json\n"
          "  haarvest train --positives crops/ --negatives bg.txt --window 56x12 -o cascade.xml",
          std::make_unique<TrainAction>()};
}

Subcommand recut_command() {
  return {
      "recut", "Cut a trained sequence into prefix stages again",
      "  haarvest recut plates.json --psi 0.1 --positives crops/ --negatives bg.txt -o recut.json",
      std::make_unique<RecutAction>()};
}

}  // namespace haarvest::cli
