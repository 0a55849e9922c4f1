#include "option_pages.h"

#include <cmath>

#include "base/format.h"
#include "frontend/catalogue.h"

namespace haarvest {
namespace {

constexpr std::size_t kPythonColumns = 100;

std::string joined(const std::vector<std::string_view>& words, std::string_view quote) {
  std::string text;
  for (const std::string_view word : words)
    text += fmt::format("{}{}{}{}", text.empty() ? "" : ", ", quote, word, quote);
  return text;
}

std::string values_of(const OptionDescriptor& option) {
  const std::string range =
      option.high >= INT32_MAX ? "" : fmt::format("{} to {}", option.low, option.high);
  switch (option.type) {
    case OptionType::kFlag: return "";
    case OptionType::kWord: return joined(option.words, "`");
    case OptionType::kWordList: return "a list";
    case OptionType::kSize: return range.empty() ? "`WxH`" : "`WxH`, each " + range;
    case OptionType::kRegion: return "`X,Y,W,H`";
    case OptionType::kAngles: return "`FROM:TO:STEP`";
    default: return range.empty() ? "any number" : range;
  }
}

std::string row_of(const OptionDescriptor& option) {
  const std::string name = option.offered == Offered::kInPython
                               ? fmt::format("`{}` (Python only)", spelt(option, FrontEnd::kPython))
                               : fmt::format("`{}`", spelt(option, FrontEnd::kCommandLine));
  const std::string method =
      option.method.empty() ? "" : fmt::format(" Chooses `{}`.", option.method);
  return fmt::format("| {} | {}.{} | {} | {} | `{}` |\n", name, option.help, method,
                     values_of(option), option.default_text(), option.field);
}

std::string python_type(const OptionDescriptor& option) {
  switch (option.type) {
    case OptionType::kFlag: return "bool";
    case OptionType::kNumber: return "float";
    case OptionType::kWord: return fmt::format("Literal[{}]", joined(option.words, "\""));
    case OptionType::kWordList: return "str | Sequence[str]";
    case OptionType::kSize: return "int | tuple[int, int] | None";
    default: return "int";
  }
}

}  // namespace

std::string options_page() {
  std::string page = R"(# Options

<!-- Made from the option descriptors: `HAARVEST_REGENERATE=1 ./run test -R OptionPages`. -->

These options are the same on the command line, in Python and in C++. Python spells `--miss-rate 0.1` as
`miss_rate=0.1`, and `--no-jitter` as `jitter=False`. The last column is the field of `TrainOptions`,
`DetectOptions`, `TrackOptions`, `RecalibrateOptions` or `FitOptions`. `haarvest COMMAND --help` also lists the inputs and outputs
of each command.
)";
  for (const auto& [command, options] : option_catalogue()) {
    page += fmt::format("\n## {}\n", command);
    std::string_view heading;
    for (const bool common : {true, false}) {
      for (const OptionDescriptor& option : options) {
        if (option.is_common != common || option.offered == Offered::kNowhere) continue;
        const std::string_view group = common ? "Most used" : option.group;
        if (group != std::exchange(heading, group)) {
          page += fmt::format(
              "\n### {}\n\n| Option | Meaning | Values | Default | C++ |\n|---|---|---|---|---|\n",
              group);
        }
        page += row_of(option);
      }
    }
  }
  return page;
}

std::string python_options() {
  std::string text =
      R"("""The keywords of `train`. Made from the option descriptors: see docs/development.md."""

from collections.abc import Sequence
from typing import Literal, TypedDict


class TrainOptions(TypedDict, total=False):
    """The options of `haarvest train`, with _ for -. docs/options.md describes them."""

)";
  for (const OptionDescriptor& option : option_catalogue().front().options) {
    // `resume` is a parameter of its own.
    if (option.offered == Offered::kNowhere || option.name == "resume") continue;
    const std::string name = spelt(option, FrontEnd::kPython);
    std::string line = fmt::format("    {}: {}", name, python_type(option));
    if (line.size() > kPythonColumns)
      line = fmt::format("    {}: Literal[\n        {}\n    ]", name, joined(option.words, "\""));
    text += line + "\n";
  }
  return text;
}

}  // namespace haarvest
