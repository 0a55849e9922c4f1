#include "base/errors.h"
#include "base/file_lock.h"
#include "base/files.h"
#include "base/stopwatch.h"
#include "base/text.h"
#include "classify/memory.h"
#include "classify/options.h"
#include "console.h"
#include "haarvest/media.h"
#include "haarvest/report.h"
#include "jobs/run_files.h"
#include "model/provenance.h"
#include "options/words.h"
#include "output.h"
#include "propose/integral/haar/options.h"
#include "shared_options.h"
#include "subcommands.h"

namespace haarvest::cli {
namespace {

namespace fs = std::filesystem;

std::string describe(const RoundErrors& errors) {
  const std::string validation =
      errors.validation ? fmt::format(", validation error {:.2f}%", 100 * *errors.validation) : "";
  return fmt::format("training error {:.2f}%{}", 100 * errors.training, validation);
}

void say_what_was_read(const LabelledData& data) {
  const InputSchema& schema = data.schema;
  const std::string copies = data.originals > 0
                                 ? " and " + counted(data.labels.size() - data.originals,
                                                     "jittered copy", "jittered copies")
                                 : "";
  say(fmt::format("Fitting {}{} in {}, on {}.",
                  counted(data.originals > 0 ? data.originals : data.labels.size(), "sample"),
                  copies, counted(data.classes.size(), "class", "classes"),
                  counted(data.features->feature_count(), "feature")));
  std::vector<std::size_t> sizes(data.classes.size());
  for (std::size_t i = 0; i < (data.originals > 0 ? data.originals : data.labels.size()); ++i)
    ++sizes[data.labels[i]];
  std::vector<std::string> lone;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (sizes[i] == 1) lone.push_back(excerpt(data.classes[i]));
  }
  if (!lone.empty()) say("A class with a single sample may be a slip: " + some_of(lone) + ".");
  if (schema.kind != InputSchema::Kind::kTable) return;
  // A heading such as 1 goes before a column's number, so say which of the two was taken.
  const std::string label = parse_number(schema.label.name)
                                ? fmt::format("column {}, which is headed {}",
                                              schema.label.position + 1, schema.label.name)
                                : schema.label.name;
  std::string text;
  for (const auto& column : schema.columns) {
    if (!column.categories.empty())
      text += (text.empty() ? "; read as categories: " : ", ") + column.name;
  }
  say(fmt::format("The table has {} header; the label is {}{}.", schema.has_header ? "a" : "no",
                  label, text));
  if (!data.identifiers.empty())
    say("Leaving out what only numbers the rows: " + some_of(data.identifiers) + ".");
}

class FitAction final : public Action {
 public:
  void declare(Command& command) override {
    command
        .option("data", data_,
                "A CSV or TSV table, an IDX file, or a folder with a subfolder for each class")
        .required();
    command.option("-o,--output", output_, "The model, NAME.json").required();
    command.option("--report", report_,
                   "Write an HTML page with the errors by round and the features that matter");
    command.group("Tables");
    command.option("--label", input_.label,
                   "The label column: a heading, or a number from 1 [the last]");
    command.option("--ignore", input_.ignore, "Columns to leave out");
    command.option("--categories", input_.categories,
                   "Columns to take as categories, even if they hold numbers");
    command.option("--weight", input_.weight, "A column of sample weights");
    declare_labelled_input(command, input_);
    command.group("Images");
    command.choice("--features", input_.image_features, kImageFeatureNames, "[haar]");
    command.option("--size", input_.image_size,
                   "The size to bring them to [their own, up to 32 a side]");
    command
        .option("--jitter", input_.jitter,
                "Slightly moved and turned copies of each to fit on [up to 8, for a small set]")
        .automatic();
    OptionList haar;
    add_haar_options(haar, input_.haar);
    command.options(haar);
    command.options(describe(options_));
    command.group("Stopping");
    command.option("--time-limit", time_limit_, "Seconds after which to finish with what there is")
        .automatic();
    command.group("Run");
    command.option("--continue", start_,
                   "A saved model to add rounds to; --rounds counts its own too");
    command.option("--memory", input_.memory_megabytes, "The memory budget in MB [none]")
        .automatic();
    command.flag("--resume", resume_, "Go on from where an interrupted run was");
    command.option("--checkpoint-seconds", checkpoint_seconds_, "Least time between checkpoints");
  }

  Status run(const Command& command) override {
    require_range("--time-limit", time_limit_, 0, 1e9);
    require_range("--memory", input_.memory_megabytes, 0, 1e7);
    Outputs outputs;
    for (const fs::path& input : {data_, input_.idx_labels}) outputs.protect(input);
    outputs.add(output_, OutputKind::kClassifier);
    outputs.add(report_, OutputKind::kReport);
    FitContext context;
    if (!start_.empty()) {
      context.start = load_classifier(start_);
      inherit_options(command, **context.start);
    }
    const LabelledData data =
        context.start ? read_labelled_for(*context.start, data_, true, input_, read_picture)
                      : read_labelled(data_, input_, read_picture);
    fail_if_any(data.problems);
    if (!report_.empty()) require_writable(report_);
    const RunFiles files(output_, OutputKind::kClassifier, resume_, [](const fs::path& file) {
      const Classifier model = load_classifier(file);
      return SavedModel{model->provenance, model->learner_count()};
    });
    require_replaceable(files.checkpoint, OutputKind::kClassifier);
    const FileLock lock(files.checkpoint);
    say_unread(data_);
    say_what_was_read(data);
    const bool has_checkpoint = fs::exists(files.checkpoint);
    if (resume_ && has_checkpoint) {
      context.start = load_classifier(files.checkpoint);
      context.require_same = true;
    } else if (has_checkpoint) {
      say(fmt::format("Starting afresh, over the checkpoint {}; --resume would go on from it.",
                      files.checkpoint.string()));
    } else if (resume_) {
      say("There is no checkpoint to resume from, so this starts afresh.");
    }
    context.classes = data.classes;
    context.schema = data.schema;
    context.originals = data.originals;
    context.on_round = [&](const FitProgress& progress) { return on_round(progress, files); };
    catch_interrupts();
    FixedSamples samples(*data.features, data.labels, data.weights);
    require_memory(input_.memory_megabytes, samples, context, options_);
    const FitResult result = fit(samples, options_, context);
    if (result.stop == FitStop::kCancelled && interrupted()) {
      keep(result.classifier, files);
      fail("interrupted. The model so far is {}; run the same command with --resume to go on",
           files.so_far(result.classifier->learner_count()).string());
    }
    finish(result, *data.features, files);
    return kDone;
  }

 private:
  /// More rounds are of the same kind, unless the command line says otherwise.
  void inherit_options(const Command& command, const ClassifierData& model) {
    require_option(std::cmp_less(model.history.size(), options_.rounds),
                   "{} has {} already; give more with --rounds", start_.string(),
                   counted(model.history.size(), "round"));
    const LearnerOptions learner = options_.learner;
    options_ = options_of(model);
    for (const char* name : {"--learner", "--depth", "--bins", "--partition", "--exact"}) {
      if (command.given(name)) options_.learner = learner;
    }
    if (command.given("--patience")) options_.validation_share.reset();
    describe(options_).assign(command.given_options());
  }

  static void keep(const Classifier& model, const RunFiles& files) {
    const std::string text = format_classifier(model);
    write_file(files.checkpoint, text);
    write_file(files.so_far(model->learner_count()), text);
  }

  bool on_round(const FitProgress& progress, const RunFiles& files) {
    show_progress(static_cast<double>(progress.round) / options_.rounds,
                  fmt::format("round {}: {}", progress.round, describe(progress.errors)));
    // Saving a large model is slow, so it never takes more than a small part of the time.
    if (progress.round == 1 ||
        since_checkpoint_.seconds() >= checkpoint_seconds_ * std::max(1.0, 4 * saving_seconds_)) {
      since_checkpoint_.lap();
      keep(progress.snapshot(), files);
      saving_seconds_ = since_checkpoint_.lap();
    }
    return !interrupted() &&
           (time_limit_ == 0 || clock_.seconds() + 2 * saving_seconds_ < 0.95 * time_limit_);
  }

  void finish(const FitResult& result, const FeatureSource& features, const RunFiles& files) const {
    if (result.classifier->learner_count() == 0) {
      fail("{}: no feature tells the classes apart; check the label column", data_.string());
    }
    ClassifierData model = *result.classifier;
    const std::string reason =
        result.stop == FitStop::kCancelled ? "the time limit was reached" : result.explanation;
    note(model.provenance, kStoppedNote, reason);
    const Classifier classifier(std::move(model));
    const bool out_of_time = result.stop == FitStop::kCancelled;
    if (out_of_time) save_classifier(result.classifier, files.checkpoint);
    files.finish(
        classifier->learner_count(), out_of_time,
        [&](const fs::path& file) { save_classifier(classifier, file); }, console());
    if (!report_.empty())
      write_file(report_,
                 classifier_report(output_.filename().string(), classifier, features, nullptr));
    say(fmt::format("Fitting stopped because {}.", reason));
    say(fmt::format("Wrote {}: {}, {}, {:.1f} s.", output_.string(),
                    counted(classifier->learner_count(), "learner"),
                    describe(classifier->history.back()), clock_.seconds()));
  }

  fs::path data_;
  fs::path output_;
  fs::path report_;
  fs::path start_;
  LabelledOptions input_{.jitter = -1};
  FitOptions options_;
  bool resume_ = false;
  double time_limit_ = 0;
  double checkpoint_seconds_ = 5;
  double saving_seconds_ = 0;
  Stopwatch clock_;
  Stopwatch since_checkpoint_;
};

}  // namespace

Subcommand fit_command() {
  return {"fit", "Boost a classifier on a table or on images",
          "  haarvest fit spam.csv -o spam.json\n"
          "  haarvest fit wdbc.csv --label diagnosis --ignore id --boost tcacu --learner stump -o "
          "wdbc.json\n"
          "  haarvest fit train-images-idx3-ubyte --patience 50 -o digits.json",
          std::make_unique<FitAction>()};
}

}  // namespace haarvest::cli
