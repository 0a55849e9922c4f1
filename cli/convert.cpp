#include "base/errors.h"
#include "base/text.h"
#include "console.h"
#include "data_arguments.h"
#include "dataset/split_names.h"
#include "haarvest/media.h"
#include "jobs/saved_labels.h"
#include "output.h"
#include "subcommands.h"

namespace haarvest::cli {
namespace {

class ConvertAction final : public Action {
 public:
  void declare(Command& command) override {
    command.option("set", source_, "Labels in any format, as train's --positives takes them")
        .required();
    command.choice("--to", format_, kAnnotationFormatNames, "The format to write").required();
    command.option("-o,--output", output_, "A folder, or for coco also NAME.json").required();
    declare_set(command, options_);
  }

  Status run(const Command& /*command*/) override {
    std::vector<SceneSet> splits{read_annotations(source_, options_)};
    // A YOLO set cannot do without its validation split.
    const bool wants_all = options_.split.empty() ? format_ == AnnotationFormat::kYolo
                                                  : lower_case(options_.split) == "all";
    if (wants_all && splits.front().splits.size() > 1) splits = read_apart(splits.front());
    std::size_t pictures = 0;
    Outputs outputs;
    for (const SceneSet& split : splits) {
      protect(split, outputs);
      pictures += accept(split).size();
    }
    outputs.add(output_, OutputKind::kLabels);
    for (const std::string& note :
         write_annotations(splits, format_, output_, options_.read_header, png_copy_of))
      say(note);
    say(fmt::format("Wrote the labels of {} to {}.", counted(pictures, "picture"),
                    output_.string()));
    return kDone;
  }

 private:
  /// Training as `train` would take it, and each split that it would not learn from.
  std::vector<SceneSet> read_apart(const SceneSet& all) const {
    std::vector<std::string> names;
    for (const std::string& name : all.splits) {
      const SplitRole role = role_in(name);
      if (role == SplitRole::kValidation || role == SplitRole::kTest) names.push_back(name);
    }
    AnnotationOptions options = options_;
    std::vector<SceneSet> splits;
    if (names.size() < all.splits.size()) names.insert(names.begin(), "");
    for (const std::string& name : names) {
      options.split = name;
      splits.push_back(read_annotations(source_, options));
    }
    return splits;
  }

  std::filesystem::path source_;
  std::filesystem::path output_;
  AnnotationFormat format_ = AnnotationFormat::kCoco;
  AnnotationOptions options_;
};

}  // namespace

Subcommand convert_command() {
  return {"convert", "Write a labelled set as COCO, YOLO or Pascal VOC",
          "  haarvest convert labelme/ --to coco -o labels.json\n"
          "  haarvest convert VOC2007/ --to yolo -o signs",
          std::make_unique<ConvertAction>()};
}

}  // namespace haarvest::cli
