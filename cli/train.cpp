#include "base/errors.h"
#include "console.h"
#include "data_arguments.h"
#include "jobs/train_to_file.h"
#include "output.h"
#include "shared_options.h"
#include "subcommands.h"
#include "train/options.h"
#include "training_view.h"

namespace haarvest::cli {
namespace {

namespace fs = std::filesystem;

/// What `train` and `recut` share: the data, the samples made from it, and the care of the run.
class TrainingAction : public Action {
 protected:
  void declare_data(Command& command) {
    data_.declare(command);
    command
        .option("-o,--output", output_,
                "The model: NAME.json, or NAME.xml for one that OpenCV can run")
        .required();
    declare_set(command, data_.annotations);
  }

  using Train =
      std::function<TrainResult(const TrainingData&, const TrainOptions&, const TrainCallbacks&)>;

  Status run_with(const Train& train) {
    options_.format = format_for(output_);
    Outputs outputs;
    outputs.add(output_, OutputKind::kDetector);
    const TrainingData data = data_.read(options_.window, outputs);
    const auto trainer = [&](const TrainOptions& options, const TrainCallbacks& callbacks) {
      return train(data, options, callbacks);
    };
    const TrainResult result =
        train_to_file(output_, options_, training_view(), trainer, console());
    say_outcome(result, output_);
    return kDone;
  }

  DataArguments data_;
  fs::path output_;
  TrainOptions options_;
};

class TrainAction final : public TrainingAction {
 public:
  void declare(Command& command) override {
    declare_data(command);
    command.options(describe(options_));
  }

  Status run(const Command& /*command*/) override { return run_with(train); }
};

class RecutAction final : public TrainingAction {
 public:
  void declare(Command& command) override {
    command.option("model", model_, "A prefix or waldboost model").required();
    declare_data(command);
    OptionList list = describe(options_);
    list["psi"].common().only_for({}).automatic("required");
    command.options(list.filtered([](const OptionDescriptor& option) {
      return option.name == "psi" || option.group == "Samples" || option.group == "Run";
    }));
  }

  Status run(const Command& /*command*/) override {
    require_option(options_.psi.has_value(), "--psi is required; see haarvest recut --help");
    const Cascade trained = load_model(model_);
    if (trained.integral() != nullptr) options_.window = trained.integral()->window;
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
          "  haarvest train signs/ -o signs.json\n"
          "  haarvest train voc/ --class raccoon --mirror -o raccoon.json\n"
          "  haarvest train crops/ --negatives bg.txt --window 56x12 -o cascade.xml",
          std::make_unique<TrainAction>()};
}

Subcommand recut_command() {
  return {
      "recut", "Cut a trained sequence into prefix stages again",
      "  haarvest recut plates.json --psi 0.1 --positives crops/ --negatives bg.txt -o recut.json",
      std::make_unique<RecutAction>()};
}

}  // namespace haarvest::cli
