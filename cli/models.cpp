// The commands that take one model and give another, or describe it.

#include "base/errors.h"
#include "base/files.h"
#include "console.h"
#include "data_arguments.h"
#include "haarvest/export_c.h"
#include "haarvest/media.h"
#include "model/branch.h"
#include "model/describe.h"
#include "model/provenance.h"
#include "options/words.h"
#include "output.h"
#include "shared_options.h"
#include "subcommands.h"
#include "train/options.h"
#include "web/export_web.h"

namespace haarvest::cli {
namespace {

namespace fs = std::filesystem;

void print_line(std::string_view name, const std::string& value) {
  fmt::print("{:<26}{}\n", name, value);
}

void print_classes(const std::vector<std::string>& classes) {
  std::string list;
  for (const std::string& name : classes) list += (list.empty() ? "" : ", ") + name;
  print_line("Classes", list);
}

void print_provenance(const Provenance& provenance) {
  if (!provenance.empty()) fmt::print("\nTraining\n");
  for (const auto& [name, value] : provenance) print_line("  " + name, value);
}

/// The formats that can hold the model.
std::string formats_for(const Cascade& cascade) {
  const auto listed_if = [](const char* name, const auto& format) -> std::string {
    try {
      format();
      return name;
    } catch (const Error&) {
      return "";
    }
  };
  return "json" + listed_if(", opencv", [&] { format_cascade(cascade, ModelFormat::kOpenCv); }) +
         listed_if(", opencv-old", [&] { format_cascade(cascade, ModelFormat::kOpenCvOld); }) +
         listed_if(", c", [&] { format_c(cascade, "model"); }) + ", web";
}

void print_summary(const Cascade& cascade) {
  const ModelSummary summary = summary_of(cascade);
  if (!cascade->classes.empty()) print_classes(cascade->classes);
  for (const auto& [name, value] : summary.lines) print_line(name, value);
  print_line("Default threshold", fmt::format("{:.4g}", cascade->min_score));
  print_line("Exports to", formats_for(cascade));
  print_provenance(cascade->provenance);
  if (!summary.table.empty()) fmt::print("\n{}", summary.table);
}

void print_summary(const ClassifierData& model) {
  const InputSchema& schema = model.schema;
  print_classes(model.classes);
  if (schema.kind == InputSchema::Kind::kTable) {
    print_line("Input", fmt::format("a table of {}; the label is {}",
                                    counted(schema.columns.size(), "feature"), schema.label.name));
  } else if (schema.kind == InputSchema::Kind::kImages) {
    print_line("Input", fmt::format("{} features of {} images",
                                    name_in(kImageFeatureNames, schema.image_features),
                                    to_text(schema.image_size)));
  }
  print_line("Learners", fmt::format("{} in {}", model.learner_count(),
                                     counted(model.sequences.size(), "sequence")));
  if (!model.history.empty())
    print_line("Training error", fmt::format("{:.2f}%", 100 * model.history.back().training));
  print_provenance(model.provenance);
}

class InspectAction final : public Action {
 public:
  void declare(Command& command) override {
    command.option("model", model_, "A detector or a classifier").required();
    command.option("--draw", drawing_, "Draw each stage's features into this picture");
    command.option("--over", backdrop_, "A crop of the object to draw them over");
  }

  Status run(const Command& /*command*/) override {
    if (holds_classifier(model_)) {
      require_option(drawing_.empty(),
                     "--draw is for detectors; `eval --report` shows a classifier's features");
      print_summary(*load_classifier(model_));
      return kDone;
    }
    const Cascade cascade = load_model(model_);
    if (!drawing_.empty() && !drawing_.has_extension()) drawing_ /= "features.png";
    Outputs outputs(read_mark);
    outputs.protect(backdrop_);
    add_drawing(drawing_, outputs);
    print_summary(cascade);
    if (!drawing_.empty())
      draw_features(cascade, backdrop_.empty() ? GrayImage() : read_picture(backdrop_), drawing_);
    return kDone;
  }

 private:
  fs::path model_;
  fs::path drawing_;
  fs::path backdrop_;
};

class ExportAction final : public Action {
 public:
  void declare(Command& command) override {
    command.option("model", model_, "A detector").required();
    command.words(
        "--to", {"opencv", "opencv-old", "json", "c", "web"},
        [&](const std::string& word) { target_ = word; },
        "The format; c is a whole detector, as NAME.c and NAME.h, and web a folder with a page "
        "that runs it [by the output's name]");
    command.option("-o,--output", output_, "The file to write, or for web the folder").required();
  }

  Status run(const Command& /*command*/) override {
    const std::string extension = lower_extension(output_);
    require_option(
        !target_.empty() || extension == ".json" || extension == ".xml" || extension == ".c",
        "{}: the name fits no format; end it in .json, .xml or .c, or choose one with --to",
        output_.string());
    const Cascade cascade = load_finished_model(model_);
    if (target_ == "web") {
      write_page(cascade);
      return kDone;
    }
    if (target_ == "c" || (target_.empty() && extension == ".c")) {
      report(located(model_.string(), [&] { return export_c(cascade, output_); }));
      if (deep_channels_of(cascade) != nullptr) report_trees_alone(cascade);
      return kDone;
    }
    const ModelFormat format = value_in(kModelFormatNames, target_).value_or(format_for(output_));
    Outputs outputs;
    outputs.protect(model_);
    outputs.add(output_, OutputKind::kDetector);
    write_file(output_, located(model_.string(), [&] { return format_cascade(cascade, format); }));
    return kDone;
  }

 private:
  void write_page(const Cascade& cascade) const {
    export_web(cascade, model_.stem().string(), output_);
    fmt::print(
        "Wrote {}, for any static server. To try it, run this in its folder and open "
        "http://localhost:8000\n  python3 -m http.server -b 127.0.0.1\n",
        (output_ / "index.html").string());
  }

  static void report_trees_alone(const Cascade& cascade) {
    print_line("Holds", "the model's trees, without its deep channels");
    if (const std::string own = note_of(cascade->provenance, kCascadeHeldOutNote); !own.empty()) {
      print_line("Held out", own);
      print_line("With deep channels", note_of(cascade->provenance, kHeldOutNote));
    }
    say("For a chip, `train --features channels` or `--flash KB` gives better trees.");
  }

  void report(const CExport& c) const {
    print_line("Files", fmt::format("{}, {}", output_.string(),
                                    fs::path(output_).replace_extension(".h").string()));
    print_line("Function", c.prefix + "_detect");
    print_line("Flash", fmt::format("{} of tables, and at most {} of code: {} KB in all",
                                    counted(c.table_bytes, "byte"), counted(c.code_bytes, "byte"),
                                    (c.flash_bytes() + 999) / 1000));
    for (const Size frame : {Size{160, 120}, Size{320, 240}, Size{640, 480}}) {
      print_line("RAM beside " + to_text(frame),
                 fmt::format("{} of work buffer, and at most {} of stack",
                             counted(c.work_bytes(frame), "byte"), counted(c.stack_bytes, "byte")));
    }
    print_line(
        "Overflow",
        fmt::format("none on any frame: the widest number needs {} of its 32 bits", c.widest_bits));
  }

  fs::path model_;
  fs::path output_;
  std::string target_;
};

class RecalibrateAction final : public Action {
 public:
  void declare(Command& command) override {
    command.option("model", model_, "A detector").required();
    command.option("annotations", data_, "Annotated pictures that it was not trained on")
        .required();
    command.option("-o,--output", output_, "The new model").required();
    command.options(describe(options_));
    declare_set(command, annotations_);
    declare_scan(command, options_.detect);
  }

  Status run(const Command& /*command*/) override {
    require_replaceable(output_, OutputKind::kDetector);
    const Cascade cascade = load_model(model_);
    located(output_.string(), [&] { format_cascade(cascade, format_for(output_)); });
    require_writable(output_);
    const SceneSet set = read_annotations(data_, annotations_);
    const Recalibration result =
        recalibrate(cascade, accept(set), read_picture, options_, progress_bar("recalibrating"));
    end_progress();
    save_cascade(result.cascade, output_);
    fmt::print("        recall  false detections  weak classifiers per window\n");
    for (const auto& [name, e] : {std::pair{"before", &result.before}, {"after", &result.after}}) {
      const OperatingPoint point = e->at_score(e->threshold);
      fmt::print("{:6}  {:5.1f}%  {:16}  {:27.2f}\n", name, 100 * e->recall(point),
                 point.false_detections, e->counts.weak_per_window());
    }
    return kDone;
  }

 private:
  fs::path model_;
  fs::path data_;
  fs::path output_;
  AnnotationOptions annotations_;
  RecalibrateOptions options_;
};

}  // namespace

Subcommand inspect_command() {
  return {
      "inspect", "Describe a model, and draw its features",
      "  haarvest inspect face\n  haarvest inspect cascade.xml --draw features.png --over crop.png",
      std::make_unique<InspectAction>()};
}

Subcommand export_command() {
  return {"export", "Write a detector in another format",
          "  haarvest export model.json --to opencv -o cascade.xml\n"
          "  haarvest export cascade.xml --to opencv-old -o old.xml\n"
          "  haarvest export face --to c -o firmware/face.c\n"
          "  haarvest export model.json --to web -o site",
          std::make_unique<ExportAction>()};
}

Subcommand recalibrate_command() {
  return {"recalibrate", "Set a detector's thresholds for a wanted recall or speed",
          "  haarvest recalibrate face mine/annotations.txt --recall 0.97 -o tuned.json\n"
          "  haarvest recalibrate plates.json scenes/ --weak-per-window 2 -o fast.json",
          std::make_unique<RecalibrateAction>()};
}

}  // namespace haarvest::cli
