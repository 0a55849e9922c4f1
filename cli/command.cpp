#include "command.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/errors.h"
#include "base/text.h"
#include "console.h"
#include "haarvest/detect.h"
#include "options/spelling.h"

namespace haarvest::cli {
namespace {

namespace fs = std::filesystem;

Size parse_size(const std::string& option, const std::string& text) {
  const std::vector<std::string_view> sides = split(text, "xX,");
  const auto side = [&](std::string_view digits) {
    const double value = parse_number(digits).value_or(-1);
    return value >= 0 && value <= 1e8 && value == static_cast<int>(value) ? static_cast<int>(value)
                                                                          : -1;
  };
  const Size size = sides.empty() ? Size{-1, -1} : Size{side(sides.front()), side(sides.back())};
  require_option(sides.size() <= 2 && (!size.empty() || size == Size{}),
                 "{}: {} is no size; write WIDTHxHEIGHT, as in 24x24", option, excerpt(text));
  return size;
}

/// Empty unless every part is a number.
std::vector<double> numbers_in(const std::string& text, std::string_view separators) {
  std::vector<double> numbers;
  for (const std::string_view part : split(text, separators)) {
    const std::optional<double> number = parse_number(trim(part));
    if (!number) return {};
    numbers.push_back(*number);
  }
  return numbers;
}

std::vector<double> parse_angles(const std::string& text) {
  const std::vector<double> numbers = numbers_in(text, ":");
  require_option(numbers.size() == 1 || numbers.size() == 3,
                 "--angles: {} is no range; write FROM:TO:STEP in degrees, as in -45:45:15",
                 excerpt(text));
  return numbers.size() == 1 ? numbers : angle_range(numbers[0], numbers[1], numbers[2]);
}

Rect parse_region(const std::string& text) {
  const std::vector<double> numbers = numbers_in(text, ", ");
  const auto is_whole = [](double n) { return std::abs(n) <= 1e8 && n == std::floor(n); };
  require_option(numbers.size() == 4 && std::all_of(numbers.begin(), numbers.end(), is_whole) &&
                     numbers[2] > 0 && numbers[3] > 0,
                 "--region: {} is no box; write X,Y,WIDTH,HEIGHT in pixels, as in 0,200,640,280",
                 excerpt(text));
  const auto at = [&](std::size_t i) { return static_cast<int>(numbers[i]); };
  return {at(0), at(1), at(2), at(3)};
}

std::size_t edit_distance(const std::string& a, const std::string& b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (const char c : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      diagonal = std::exchange(
          row[i], std::min({row[i] + 1, row[i - 1] + 1, diagonal + (c == b[i - 1] ? 0 : 1)}));
    }
  }
  return row.back();
}

/// The flag that a stray word was probably meant to be, or to be the value of.
std::string suggestion_for(const CLI::App& app, const std::string& word,
                           const std::string& dashes) {
  const std::string bare = lower_case(trim(word.substr(0, word.find('=')), "-"));
  std::string nearest;
  std::size_t least = bare.size() / 3 + 1;
  for (const CLI::Option* option : app.get_options()) {
    const std::string values = option->get_type_name();
    for (const std::string& name : option->get_lnames()) {
      for (const std::string_view value : split(values, "|")) {
        if (values.find('|') != std::string::npos && lower_case(value) == bare) {
          return fmt::format("; did you mean {}{} {}?", dashes, name, value);
        }
      }
      if (const std::size_t distance = edit_distance(bare, lower_case(name)); distance < least) {
        least = distance;
        nearest = name;
      }
    }
  }
  return nearest.empty() ? "" : fmt::format("; did you mean {}{}?", dashes, nearest);
}

/// CLI11 wants two dashes before a long name, where OpenCV's tools take one.
void double_the_dashes(const CLI::App& app, std::vector<std::string>& arguments) {
  for (std::size_t i = 1; i < arguments.size(); ++i) {
    std::string& word = arguments[i];
    if (word == "--help" || word == "-help") {
      word = "--help";
      continue;
    }
    if (!word.starts_with('-')) {
      // OpenCV's tools pass over such words, so much-copied scripts have them.
      say(fmt::format("Passing over {}, which is no flag{}", excerpt(word),
                      suggestion_for(app, word, "-")));
      arguments.erase(arguments.begin() + static_cast<std::ptrdiff_t>(i--));
      continue;
    }
    const bool is_short = word.size() == 2 && word[0] == '-';
    const CLI::Option* option = app.get_option_no_throw(is_short ? word : "-" + word);
    require_option(option != nullptr, "{} is no flag of {}{}", excerpt(word), app.get_name(),
                   suggestion_for(app, word, "-"));
    const bool has_next = i + 1 < arguments.size();
    const bool next_is_value =
        has_next && (!arguments[i + 1].starts_with('-') || parse_number(arguments[i + 1]));
    require_option(option->get_items_expected_min() == 0 || next_is_value, "{} needs a value",
                   word);
    if (!is_short) word.insert(0, "-");
    if (option->get_items_expected_max() > 0 && next_is_value) ++i;
  }
}

/// CLI11 takes a value in square brackets for a list, unless something follows them.
constexpr char kBracketGuard = '\x1F';

std::string unguarded(std::string word) {
  std::erase(word, kBracketGuard);
  return word;
}

std::string with_single_dashes(std::string text) {
  for (std::size_t at = 0; (at = text.find("--", at)) != std::string::npos; ++at) text.erase(at, 1);
  return text;
}

/// A name, with its description beside it in lines that fit a terminal of 100 columns.
std::string help_entry(const std::string& name, const std::string& description) {
  constexpr std::size_t kIndent = 30;
  constexpr std::size_t kWidth = 100;
  std::string text;
  std::string line = "  " + name;
  bool is_full = line.size() >= kIndent;
  for (const std::string_view word : split(description)) {
    if (is_full || line.size() + word.size() >= kWidth) text += std::exchange(line, "") + '\n';
    is_full = false;
    line.resize(std::max(line.size() + 1, kIndent), ' ');
    line += word;
  }
  return text + line + '\n';
}

/// Entries under headings, which keep the order in which they first came.
class HelpSections {
 public:
  void add(const std::string& heading, const std::string& name, const std::string& description) {
    auto section = std::ranges::find(sections_, heading, &Section::first);
    if (section == sections_.end()) section = sections_.insert(section, {heading, ""});
    section->second += help_entry(name, description);
  }

  void add(const CLI::Option& option) {
    const std::string usual = option.get_default_str();
    std::string name = option.get_name(option.get_positional(), !option.get_positional());
    if (option.get_items_expected_max() > 0) name += " " + option.get_type_name();
    if (option.get_expected_max() > 1) name += " ...";
    if (option.get_required()) name += " REQUIRED";
    add(option.get_positional() ? "Positionals" : option.get_group(), name,
        option.get_description() + (usual.empty() ? "" : " [" + usual + "]"));
  }

  std::string text() const {
    std::string all;
    for (const auto& [heading, entries] : sections_)
      all += fmt::format("\n{}:\n{}", heading, entries);
    return all;
  }

 private:
  using Section = std::pair<std::string, std::string>;
  std::vector<Section> sections_;
};

/// CLI11's own layout changes from one release to the next, and reflows the examples.
std::string help_of(const CLI::App& command, const Subcommand& subcommand) {
  std::string usage;
  HelpSections sections;
  for (const CLI::Option* option : command.get_options(&CLI::Option::get_positional)) {
    const std::string name = option->get_name(true) + (option->get_expected_max() > 1 ? "..." : "");
    usage += option->get_required() ? " " + name : fmt::format(" [{}]", name);
    sections.add(*option);
  }
  for (const CLI::Option* option : command.get_options(&CLI::Option::nonpositional))
    sections.add(*option);
  return fmt::format("{}\nUsage: haarvest {} [OPTIONS]{}\n{}\nExamples:\n{}\n", subcommand.summary,
                     subcommand.name, usage, sections.text(), subcommand.examples);
}

std::string help_of(const std::vector<Subcommand>& subcommands) {
  HelpSections sections;
  sections.add("Options", "-h,--help", "Print this help");
  sections.add("Options", "--version", "Print the version");
  for (const Subcommand& subcommand : subcommands)
    sections.add(subcommand.heading, subcommand.name, subcommand.summary);
  return fmt::format(
      "Trains small, fast detectors of your own objects, and runs them.\n"
      "Usage: haarvest COMMAND [OPTIONS]\n{}\n"
      "To go from a folder of photographs to a detector, run `haarvest label FOLDER`.\n"
      "Run `haarvest COMMAND --help` for a command's options and examples.\n",
      sections.text());
}

}  // namespace

Option Option::required() const { return Option(option_->required()->default_str("")); }
Option Option::automatic() const { return Option(option_->default_str("")); }

Option Option::one_at_a_time() const { return Option(option_->allow_extra_args(false)); }

Command::Command(CLI::App& program, const std::string& name)
    : app_(program.add_subcommand(name)->allow_extras()) {}

Option Command::finish(CLI::Option* option) {
  return Option(option->group(group_)->transform(unguarded));
}

template <typename Value>
Option Command::option(const std::string& names, Value& target, const std::string& help) {
  CLI::Option* option = app_->add_option(names, target, help);
  if constexpr (std::is_arithmetic_v<Value>) {
    option->capture_default_str()->type_name(std::is_integral_v<Value> ? "N" : "X");
  } else if constexpr (std::is_same_v<Value, fs::path> ||
                       std::is_same_v<Value, std::vector<fs::path>>) {
    option->type_name("PATH");
  }
  return finish(option);
}

template Option Command::option(const std::string&, int&, const std::string&);
template Option Command::option(const std::string&, std::uint64_t&, const std::string&);
template Option Command::option(const std::string&, double&, const std::string&);
template Option Command::option(const std::string&, std::string&, const std::string&);
template Option Command::option(const std::string&, fs::path&, const std::string&);
template Option Command::option(const std::string&, std::vector<int>&, const std::string&);
template Option Command::option(const std::string&, std::vector<std::string>&, const std::string&);
template Option Command::option(const std::string&, std::vector<fs::path>&, const std::string&);

Option Command::option(const std::string& names, Size& target, const std::string& help) {
  const Parse take = [&target, names](const std::string& text) {
    target = parse_size(names, text);
  };
  return parsed(names, "WxH", take, help);
}

Option Command::parsed(const std::string& names, const std::string& form, const Parse& take,
                       const std::string& help) {
  return finish(app_->add_option_function(names, take, help)->type_name(form));
}

Option Command::option(const std::string& names, std::optional<double>& target,
                       const std::string& help) {
  return finish(app_->add_option_function<double>(
                        names, [&target](double value) { target = value; }, help)
                    ->type_name("X"));
}

Option Command::flag(const std::string& names, bool& target, const std::string& help, bool value) {
  return finish(app_->add_flag_callback(names, [&target, value] { target = value; }, help));
}

Option Command::flag(const std::string& names, const std::function<void()>& set,
                     const std::string& help) {
  return finish(app_->add_flag_callback(names, set, help));
}

Option Command::optional_value(const std::string& names, const std::string& help) {
  return finish(app_->add_option(names)->description(help)->expected(0, 1)->type_name("[X]"));
}

Option Command::words(const std::string& names, const std::vector<std::string>& allowed,
                      const Parse& take, const std::string& help) {
  const Parse check_and_take = [=](const std::string& word) {
    const auto found = std::find_if(allowed.begin(), allowed.end(), [&](const std::string& known) {
      return lower_case(known) == lower_case(word);
    });
    if (found == allowed.end()) {
      throw CLI::ValidationError(
          names, excerpt(word) + " is not one of " + CLI::detail::join(allowed, ", "));
    }
    take(*found);
  };
  return finish(app_->add_option_function(names, check_and_take, help)
                    ->type_name(CLI::detail::join(allowed, "|")));
}

void Command::declare(const OptionDescriptor& described) {
  const std::string name = spelt(described, FrontEnd::kCommandLine);
  const std::string usual = described.default_text();
  const std::string help =
      fmt::format("{}{}{}{}", described.method, described.method.empty() ? "" : ": ",
                  described.help, usual.empty() ? "" : " [" + usual + "]");
  const auto keep = [this, key = std::string(described.name)](OptionValue value) {
    given_.emplace_back(key, std::move(value));
  };
  const std::vector<std::string> allowed(described.words.begin(), described.words.end());
  switch (described.type) {
    case OptionType::kFlag:
      finish(app_->add_flag_callback(
          name, [keep, on = described.get() != OptionValue{true}] { keep(on); }, help));
      if (described.is_optional)
        finish(app_->add_flag_callback(
            fmt::format("--no-{}", described.name), [keep] { keep(false); }, "It is not"));
      break;
    case OptionType::kInteger:
      finish(app_->add_option_function<std::int64_t>(name, keep, help)->type_name("N"));
      break;
    case OptionType::kSeed:
      finish(app_->add_option_function<std::uint64_t>(name, keep, help)->type_name("N"));
      break;
    case OptionType::kNumber:
      finish(app_->add_option_function<double>(name, keep, help)->type_name("X"));
      break;
    case OptionType::kWord: words(name, allowed, keep, help); break;
    case OptionType::kWordList:
      parsed(name, "LIST", [keep](const std::string& text) { keep(lower_case(text)); }, help);
      break;
    case OptionType::kSize:
      parsed(name, "WxH", [=](const std::string& text) { keep(parse_size(name, text)); }, help);
      break;
    case OptionType::kRegion:
      parsed(
          name + ",--roi", "X,Y,W,H", [keep](const std::string& text) { keep(parse_region(text)); },
          help);
      break;
    case OptionType::kAngles:
      parsed(
          name, "FROM:TO:STEP", [keep](const std::string& text) { keep(parse_angles(text)); },
          help);
      break;
  }
}

void Command::options(const OptionList& list) {
  const std::string heading = group_;
  for (const bool common : {true, false}) {
    for (const OptionDescriptor& described : list) {
      if (described.offered != Offered::kEverywhere || described.is_common != common) continue;
      group_ = common                    ? kFirstGroup
               : described.group.empty() ? heading
                                         : std::string(described.group);
      declare(described);
    }
  }
  if (group_ == kFirstGroup) group_ = heading;
  lists_.push_back(list);
}

void Command::assign_options() const {
  for (const OptionList& list : lists_) list.assign(given_);
}

bool Command::given(const std::string& name) const { return app_->count(name) > 0; }

Status run_program(const std::vector<Subcommand>& subcommands, std::vector<std::string> arguments) {
  const auto chosen = std::find_if(
      subcommands.begin(), subcommands.end(),
      [&](const Subcommand& s) { return !arguments.empty() && s.name == arguments[0]; });
  if (chosen == subcommands.end()) {
    const std::string word = arguments.empty() ? "" : arguments[0];
    const bool wants_help = word == "--help" || word == "-h" || word == "help";
    require_option(arguments.empty() || wants_help || word == "--version",
                   "{} is no command; see haarvest --help", excerpt(word));
    fmt::print(arguments.empty() ? stderr : stdout, "{}",
               word == "--version" ? "haarvest " HAARVEST_VERSION "\n" : help_of(subcommands));
    return arguments.empty() ? kWrongUsage : kDone;
  }

  CLI::App program;
  Command command(program, chosen->name);
  CLI::App& app = *program.get_subcommand(chosen->name);
  // For OpenCV's tools, -h is the height.
  app.set_help_flag(chosen->opencv_flags ? "--help" : "-h,--help", "Print this help")
      ->group("Options");
  chosen->action->declare(command);
  if (chosen->opencv_flags) double_the_dashes(app, arguments);
  const auto dashed = [&](const std::string& text) {
    return chosen->opencv_flags ? with_single_dashes(text) : text;
  };
  const auto require_no_strays = [&] {
    for (const std::string& word : app.remaining()) {
      require_option(word == "--", "{} is no option of {}{}", excerpt(unguarded(word)),
                     chosen->name, suggestion_for(app, word, "--"));
    }
  };
  for (std::string& word : arguments) {
    if (word.ends_with(']')) word += kBracketGuard;
  }
  try {
    program.parse(std::vector(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::Success&) {
    fmt::print("{}", dashed(help_of(app, *chosen)));
    return kDone;
  } catch (const CLI::ParseError& error) {
    require_no_strays();  // A misspelt option explains more than the one that it leaves missing.
    throw OptionError(
        fmt::format("{}; see haarvest {} --help", unguarded(dashed(error.what())), chosen->name));
  }
  require_no_strays();
  command.assign_options();
  return chosen->action->run(command);
}

}  // namespace haarvest::cli
