#include "model/provenance.h"

#include <algorithm>
#include <charconv>

#include "base/text.h"

namespace haarvest {
namespace {

template <typename Number>
OptionValue number_from(const std::string& text) {
  Number number{};
  const bool read =
      std::from_chars(text.data(), text.data() + text.size(), number).ec == std::errc();
  return read ? OptionValue{number} : OptionValue{};
}

/// std::monostate for text that is no value of the option.
OptionValue value_from(const std::string& text, const OptionDescriptor& option) {
  switch (option.type) {
    case OptionType::kFlag: return text == option.note_flag.second;
    case OptionType::kInteger: return number_from<std::int64_t>(text);
    case OptionType::kSeed: return number_from<std::uint64_t>(text);
    case OptionType::kNumber:
      if (const std::optional<double> number = parse_number(text)) return *number;
      break;
    default: break;
  }
  return std::count(option.words.begin(), option.words.end(), text) > 0 ? OptionValue{text}
                                                                        : OptionValue{};
}

}  // namespace

void set_note(Provenance& provenance, const std::string& name, std::string value) {
  const auto found = std::find_if(provenance.begin(), provenance.end(),
                                  [&](const auto& entry) { return entry.first == name; });
  if (found == provenance.end()) {
    provenance.emplace_back(name, std::move(value));
  } else {
    found->second = std::move(value);
  }
}

std::string differences(const Provenance& saved, const Provenance& now) {
  std::string text;
  for (const auto& [name, value] : now) {
    const std::string old = note_of(saved, name);
    if (old == value) continue;
    text += fmt::format("{}{} was {} and is now {}", text.empty() ? "" : "; ", name,
                        old.empty() ? "unset" : old, value);
  }
  return text;
}

void note_options(Provenance& provenance, const OptionList& options,
                  std::initializer_list<std::string_view> entries) {
  for (const std::string_view entry : entries) {
    std::string text;
    for (const OptionDescriptor& option : options) {
      if (option.note != entry) continue;
      const OptionValue value = option.value() == OptionValue{} ? option.usual : option.value();
      text += option.note_prefix;
      if (const bool* flag = std::get_if<bool>(&value)) {
        text += *flag ? option.note_flag.second : option.note_flag.first;
      } else {
        text += to_text(value);
      }
    }
    set_note(provenance, std::string(entry), text);
  }
}

void note_options(Provenance& provenance, const OptionList& options) {
  for (const OptionDescriptor& option : options) {
    if (!option.note.empty()) note_options(provenance, options, {option.note});
  }
}

void note_boosting(Provenance& provenance, const OptionList& options, const BoostOptions& boost,
                   const LearnerOptions& learner) {
  note_options(provenance, options, {"boost", "learning_rate", "weight_trim"});
  if (boost.algorithm == Boosting::kTcacu)
    note_options(provenance, options, {"tcacu_delta", "tcacu_corrections"});
  note_options(provenance, options, {"learner"});
  if (learner.kind == Learner::kTree) note_options(provenance, options, {"depth"});
  if (learner.kind == Learner::kBins) note_options(provenance, options, {"bins", "partition"});
  note_options(provenance, options, {"search"});
}

void restore_options(const Provenance& provenance, const OptionList& options) {
  for (const OptionDescriptor& option : options) {
    const auto shares = [&](const OptionDescriptor& other) {
      return &other != &option && other.note == option.note;
    };
    const std::string text = note_of(provenance, option.note);
    if (text.empty() || std::any_of(options.begin(), options.end(), shares)) continue;
    const OptionValue value = value_from(text, option);
    if (value != OptionValue{}) option.set(value);
  }
}

}  // namespace haarvest
