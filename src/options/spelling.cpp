#include "options/spelling.h"

#include <algorithm>

#include "base/format.h"

namespace haarvest {

std::string spelt(const OptionDescriptor& option, FrontEnd front_end) {
  std::string name(option.name);
  if (front_end == FrontEnd::kCommandLine)
    return (option.get() == OptionValue{true} ? "--no-" : "--") + name;
  std::replace(name.begin(), name.end(), '-', '_');
  return name;
}

std::string respell(std::string_view message, const Speller& speller) {
  constexpr std::size_t kNone = std::string_view::npos;
  std::string text;
  while (true) {
    const std::size_t open = message.find('`');
    const std::size_t close = open == kNone ? kNone : message.find('`', open + 1);
    if (close == kNone) return text.append(message);
    const std::string_view quoted = message.substr(open + 1, close - open - 1);
    const std::size_t equals = quoted.find('=');
    const auto spelling =
        speller(quoted.substr(0, equals), equals == kNone ? "" : quoted.substr(equals + 1));
    // A backtick that starts no option may be in a file's name, so the next may start one.
    text.append(message.substr(0, open)).append(spelling.value_or("`"));
    message.remove_prefix((spelling ? close : open) + 1);
  }
}

std::optional<std::string> spell_field(const OptionList& list, std::string_view field,
                                       std::string_view value, FrontEnd front_end) {
  for (const OptionDescriptor& option : list) {
    if (option.field != field) continue;
    std::string name = spelt(option, front_end);
    const bool python = front_end == FrontEnd::kPython;
    if (value.empty()) return name;
    if (option.type == OptionType::kFlag) {
      const bool on = value == "true";
      return python ? name + (on ? "=True" : "=False")
                    : fmt::format("--{}{}", on ? "" : "no-", option.name);
    }
    if (!python) return fmt::format("{} {}", name, value);
    return option.words.empty() ? fmt::format("{}={}", name, value)
                                : fmt::format("{}='{}'", name, value);
  }
  return std::nullopt;
}

}  // namespace haarvest
