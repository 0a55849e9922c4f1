#include <algorithm>

#include "base/errors.h"
#include "console.h"
#include "jobs/redact_files.h"
#include "shared_options.h"
#include "subcommands.h"

namespace haarvest::cli {
namespace {

class RedactAction final : public Action {
 public:
  void declare(Command& command) override {
    command.option(
        "MODEL", models_.first,
        "A model file or name, where `face` stands for `face-any-pose`; not needed with --regions");
    command.option("input", plan_.input, "A picture, a video, or a folder of them");
    command.option("-o,--output", plan_.output, "The copy to write; for a folder, another folder")
        .required();
    command.choice("--style", plan_.style, kHidingStyleNames, "How to hide [blur]");
    command.option("--margin", margin_, "Share of a box's width or height to add on each side");
    command.choice(
        "--frames", plan_.frames, Names<bool, 2>{{{"yes", true}, {"no", false}}},
        "Whether a folder's numbered pictures are a video's frames [told from their looks]");
    declare_saved_labels(command, plan_.labels);
    command.option("--regions", plan_.regions,
                   "Hide the boxes of this label file, and search for nothing; they get no margin "
                   "unless --margin is given");
    models_.declare_others(command);
    declare_search(command, plan_.detect);
    declare_region(command, plan_.detect);
  }

  Status run(const Command& command) override {
    if (!plan_.regions.empty() && plan_.input.empty()) std::swap(models_.first, plan_.input);
    require_option(!plan_.input.empty(),
                   "name a model and then the input, or the input alone with --regions");
    if (command.given("--margin")) plan_.margin = margin_;
    if (plan_.regions.empty()) {
      plan_.detector = models_.load(load_for_hiding);
      plan_.model_names = models_.names();
      plan_.is_for_faces =
          names_face(models_.first) || std::ranges::any_of(models_.others, names_face);
    } else if (!models_.first.empty()) {
      say("With --regions, the model is not run.");
    }
    return redact_files(plan_, console()).failed ? kFailed : kDone;
  }

 private:
  ModelArguments models_;
  RedactionPlan plan_;
  double margin_ = RedactOptions().margin;
};

}  // namespace

Subcommand redact_command() {
  return {"redact", "Hide objects in pictures and videos",
          "  haarvest redact face street.mp4 -o street-hidden.mp4\n"
          "  haarvest redact face photos/ --model plates.json --style blocks -o hidden/\n"
          "  haarvest redact face photos/ --save-labels regions.json -o hidden/\n"
          "  haarvest redact --regions regions.json photos/ -o hidden/",
          std::make_unique<RedactAction>()};
}

}  // namespace haarvest::cli
