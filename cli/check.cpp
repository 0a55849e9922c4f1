#include "haarvest/check.h"

#include "base/errors.h"
#include "base/text.h"
#include "console.h"
#include "data_arguments.h"
#include "haarvest/media.h"
#include "haarvest/samples.h"
#include "output.h"
#include "subcommands.h"

namespace haarvest::cli {
namespace {

void print_list(const char* heading, const std::vector<std::string>& lines, bool in_full) {
  constexpr std::size_t kShown = 10;
  fmt::print("\n{}: {}\n", heading, lines.empty() ? "none" : std::to_string(lines.size()));
  if (lines.empty()) return;
  fmt::print("  {}{}\n", presentable(some_of(lines, "\n  ", in_full ? lines.size() : kShown)),
             !in_full && lines.size() > kShown + 1 ? ", which --all lists" : "");
}

class CheckAction final : public Action {
 public:
  void declare(Command& command) override {
    data_.declare(command);
    command.option("--window", window_,
                   "The window to check against [the one that train would choose]");
    command.option("--sheet", sheet_, "Draw a contact sheet of the objects");
    command.flag("--all", in_full_, "List every remark, not only the first few");
    declare_set(command, data_.annotations);
  }

  Status run(const Command& /*command*/) override {
    Outputs outputs(read_mark);
    add_drawing(sheet_, outputs);
    SceneSet findings;
    const DataSummary summary = check_data(data_.read(window_, outputs, findings), window_,
                                           progress_bar("reading pictures"));
    end_progress();
    findings.append({.problems = summary.problems, .passed_over = summary.remarks});
    const bool blocked = !findings.problems.empty();
    if (blocked) {
      fmt::print("Problems: {}\n  {}\n\n", findings.problems.size(),
                 presentable(some_of(findings.problems, "\n  ", findings.problems.size())));
    }

    const std::vector<Size>& boxes = summary.boxes;
    fmt::print("Positives:    {} in {}, and {}\n", counted(boxes.size(), "object"),
               counted(summary.positive_pictures, "picture"),
               counted(summary.ignored_regions, "ignored region"));
    if (!boxes.empty()) {
      fmt::print("Box sizes:    smallest {}, median {}, largest {}\n", to_text(boxes.front()),
                 to_text(boxes[boxes.size() / 2]), to_text(boxes.back()));
      fmt::print("Window:       {}{}{}\n", to_text(summary.window),
                 window_.empty() ? " (proposed)" : "",
                 summary.needs_window ? "" : " for a Haar cascade; a colour model needs none");
    }
    fmt::print("Backgrounds:  {}, {:.1f} megapixels\n", counted(summary.backgrounds, "picture"),
               static_cast<double>(summary.background_pixels) / 1e6);
    print_list("Duplicates", summary.duplicates, in_full_);
    print_list("Remarks", findings.passed_over, in_full_);
    if (!blocked) fmt::print("\nProblems: none\n");
    if (!sheet_.empty() && !summary.examples.empty())
      write_picture(contact_sheet(summary.examples), sheet_);
    return blocked ? kFailed : kDone;
  }

 private:
  DataArguments data_;
  Size window_;
  std::filesystem::path sheet_;
  bool in_full_ = false;
};

}  // namespace

Subcommand check_command() {
  return {"check", "Summarise a data set and list its problems, before training",
          "  haarvest check signs/ --sheet objects.png\n"
          "  haarvest check labels.json --class pawn --negatives backgrounds/",
          std::make_unique<CheckAction>()};
}

}  // namespace haarvest::cli
