#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "options/option.h"
#include "options/words.h"

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace haarvest::cli {

enum Status : std::uint8_t { kDone = 0, kFailed = 1, kWrongUsage = 2 };

class Option {
 public:
  explicit Option(CLI::Option* option) : option_(option) {}
  Option required() const;
  /// Leaves the default out of the help, for one that stands for "chosen for you".
  Option automatic() const;
  /// For a list: each use takes one value, and leaves the words after it alone.
  Option one_at_a_time() const;

 private:
  CLI::Option* option_;
};

/// One subcommand's options. It keeps CLI11, which is slow to compile, in a single file.
class Command {
 public:
  using Parse = std::function<void(const std::string&)>;

  Command(CLI::App& program, const std::string& name);

  /// The heading in the help for the options that follow.
  void group(std::string heading) { group_ = std::move(heading); }

  /// For numbers, text and paths, and lists of them. A name without dashes is positional.
  template <typename Value>
  Option option(const std::string& names, Value& target, const std::string& help);
  Option option(const std::string& names, Size& target, const std::string& help);
  Option option(const std::string& names, std::optional<double>& target, const std::string& help);
  Option flag(const std::string& names, bool& target, const std::string& help, bool value = true);
  Option flag(const std::string& names, const std::function<void()>& set, const std::string& help);

  /// One value of the shape that `form` shows, which `take` checks.
  Option parsed(const std::string& names, const std::string& form, const Parse& take,
                const std::string& help);

  /// One of some words, in any letter case.
  Option words(const std::string& names, const std::vector<std::string>& allowed, const Parse& take,
               const std::string& help);

  template <typename Target, typename List>
  Option choice(const std::string& names, Target& target, const List& choices,
                const std::string& help) {
    std::vector<std::string> allowed;
    allowed.reserve(choices.size());
    for (const auto& entry : choices) allowed.emplace_back(entry.first);
    const auto take = [&target, choices](const std::string& word) {
      if (const auto value = value_in(choices, word)) target = *value;
    };
    return words(names, allowed, take, help);
  }

  /// Declares those that the command line offers, and assigns them before the action runs. The
  /// common ones come first in the help, and the rest under their groups.
  void options(const OptionList& list);
  /// The values of those that were given.
  const GivenOptions& given_options() const { return given_; }
  void assign_options() const;

  /// A flag that may be followed by a value, which is ignored.
  Option optional_value(const std::string& names, const std::string& help);

  bool given(const std::string& name) const;

 private:
  static constexpr const char* kFirstGroup = "Options";

  Option finish(CLI::Option* option);

  void declare(const OptionDescriptor& described);

  CLI::App* app_;
  std::vector<OptionList> lists_;
  GivenOptions given_;
  std::string group_ = kFirstGroup;
};

/// A subcommand's arguments, and what it does with them.
class Action {
 public:
  virtual ~Action() = default;
  virtual void declare(Command& command) = 0;
  virtual Status run(const Command& command) = 0;
};

struct Subcommand {
  std::string name;
  std::string summary;
  std::string examples;
  std::unique_ptr<Action> action;
  bool opencv_flags = false;  ///< Its flags have one dash: -numPos.
  std::string heading;        ///< That it stands under in the program's help.
};

/// Parses the command line and runs the subcommand that it names.
Status run_program(const std::vector<Subcommand>& subcommands, std::vector<std::string> arguments);

}  // namespace haarvest::cli
