#include "haarvest/check.h"

#include "base/errors.h"
#include "console.h"
#include "haarvest/media.h"
#include "haarvest/samples.h"
#include "output.h"
#include "shared_options.h"
#include "subcommands.h"

namespace haarvest::cli {
namespace {

void print_list(const char* heading, const std::vector<std::string>& lines) {
  fmt::print("\n{}: {}\n", heading, lines.empty() ? "none" : std::to_string(lines.size()));
  for (const std::string& line : lines) fmt::print("  {}\n", line);
}

class CheckAction final : public Action {
 public:
  void declare(Command& command) override {
    command.option("data", unnamed_, "The positives, as --positives takes them");
    data_.declare(command);
    command.option("--window", window_,
                   "The window to check against [the one that train would choose]");
    command.option("--sheet", sheet_, "Draw a contact sheet of the objects");
  }

  Status run(const Command& /*command*/) override {
    data_.positives.insert(data_.positives.end(), unnamed_.begin(), unnamed_.end());
    require_option(!data_.positives.empty(), "name the positives to check");
    require_picture_output(sheet_);
    std::vector<std::string> problems;
    const DataSummary summary =
        check_data(data_.read(window_, problems), window_, progress_bar("reading pictures"));
    end_progress();
    problems.insert(problems.end(), summary.problems.begin(), summary.problems.end());

    const std::vector<Size>& boxes = summary.boxes;
    fmt::print("Positives:    {} in {}, and {}\n", counted(boxes.size(), "object"),
               counted(summary.positive_pictures, "picture"),
               counted(summary.ignored_regions, "ignored region"));
    if (!boxes.empty()) {
      fmt::print("Box sizes:    smallest {}, median {}, largest {}\n", to_text(boxes.front()),
                 to_text(boxes[boxes.size() / 2]), to_text(boxes.back()));
      fmt::print("Window:       {}{}\n", to_text(summary.window),
                 window_.empty() ? " (proposed)" : "");
    }
    fmt::print("Backgrounds:  {}, {:.1f} megapixels\n", counted(summary.backgrounds, "picture"),
               static_cast<double>(summary.background_pixels) / 1e6);
    print_list("Duplicates", summary.duplicates);
    print_list("Remarks", summary.remarks);
    print_list("Problems", problems);
    if (!sheet_.empty() && !summary.examples.empty())
      write_picture(contact_sheet(summary.examples), sheet_);
    return problems.empty() ? kDone : kFailed;
  }

 private:
  std::vector<std::filesystem::path> unnamed_;
  DataArguments data_;
  Size window_;
  std::filesystem::path sheet_;
};

}  // namespace

Subcommand check_command() {
  return {"check", "Summarise a data set and list its problems, before training",
          "  haarvest check --positives labels.json --class pawn --negatives backgrounds/ --sheet "
          "objects.png",
          std::make_unique<CheckAction>()};
}

}  // namespace haarvest::cli
