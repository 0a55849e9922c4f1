#pragma once

// Each option is described once. The command line, Python's keywords and stubs, range checks,
// provenance and docs/options.md all follow from the descriptors.

#include <cmath>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "base/names.h"
#include "haarvest/image.h"

namespace haarvest {

enum class OptionType {
  kFlag,      ///< bool
  kInteger,   ///< std::int64_t
  kSeed,      ///< std::uint64_t
  kNumber,    ///< double
  kWord,      ///< std::string
  kWordList,  ///< std::string, with commas between the words
  kSize,      ///< Size
  kRegion,    ///< Rect
  kAngles,    ///< std::vector<double>
};

/// The first stands for "left to the library".
using OptionValue = std::variant<std::monostate, bool, std::int64_t, std::uint64_t, double,
                                 std::string, Size, Rect, std::vector<double>>;

/// Who may give an option, beside C++.
enum class Offered { kEverywhere, kInPython, kNowhere };

/// One option, bound to its field in one options struct. Its default is that field's.
struct OptionDescriptor {
  std::string_view name;   ///< With hyphens. The command line adds dashes; Python has _ for -.
  std::string_view field;  ///< In C++. Messages name the option by this, between backticks.
  std::string_view help;
  std::string_view group;
  OptionType type = OptionType::kFlag;
  std::function<OptionValue()> get;
  std::function<void(const OptionValue&)> set;

  std::vector<std::string_view> words;
  double low = -HUGE_VAL;  ///< For a size, of each side.
  double high = HUGE_VAL;
  bool is_optional = false;     ///< The field is a std::optional. Otherwise 0 may stand for unset.
  std::string_view when_unset;  ///< What happens then, in words.
  OptionValue usual;            ///< Or else the value that it then takes.
  std::string_view method;      ///< The only training method that has it.
  bool is_common = false;       ///< Most people need it, so help shows it first.
  Offered offered = Offered::kEverywhere;

  /// Its entry in a model's provenance. Empty only if it cannot change the model. Options that
  /// share an entry follow each other in it.
  std::string_view note;
  std::string_view note_prefix;
  std::pair<std::string_view, std::string_view> note_flag{"false", "true"};

  // These fill in the above, one after another.
  OptionDescriptor& range(double least, double most);
  OptionDescriptor& automatic(std::string_view text);
  OptionDescriptor& usually(OptionValue value);
  OptionDescriptor& only_for(std::string_view method_name);
  OptionDescriptor& common();
  OptionDescriptor& only(Offered where);
  OptionDescriptor& noted(std::string_view entry, std::string_view prefix = {});
  OptionDescriptor& noted(std::string_view entry, std::string_view off, std::string_view on);

  /// The field's value, or std::monostate where it is left to the library.
  OptionValue value() const;
  /// Checks the value, and sets the field. Throws OptionError.
  void assign(const OptionValue& given) const;
  /// The value, or what happens without one, for help. Empty for a plain flag.
  std::string default_text() const;
};

/// Values by option name, as a front end parsed them.
using GivenOptions = std::vector<std::pair<std::string, OptionValue>>;

/// The descriptors of one options struct, which must outlive them. All text must be constant.
class OptionList {
 public:
  /// The heading for the options that follow.
  void group(std::string_view heading) { group_ = heading; }

  /// For bool, int, std::uint64_t, double, Size, Rect, angles, and optional flags and numbers.
  template <typename Field>
  OptionDescriptor& add(std::string_view name, std::string_view field, Field& target,
                        std::string_view help);

  /// For an enumeration, or an optional one. `names` is borrowed.
  template <typename Field, typename List>
  OptionDescriptor& add(std::string_view name, std::string_view field, Field& target,
                        const List& names, std::string_view help) {
    const auto get = [&target, &names]() -> OptionValue {
      for (const auto& [word, value] : names) {
        if (target == value) return std::string(word);
      }
      return {};
    };
    const auto set = [&target, &names](const OptionValue& word) {
      target = value_in(names, std::get<std::string>(word)).value();
    };
    OptionDescriptor& option = add({name, field, help, {}, OptionType::kWord, get, set});
    for (const auto& entry : names) option.words.push_back(entry.first);
    return option;
  }

  OptionDescriptor& add(OptionDescriptor option);

  auto begin() const { return options_.begin(); }
  auto end() const { return options_.end(); }
  /// The option must exist.
  OptionDescriptor& operator[](std::string_view name);
  /// Those that `wanted` picks.
  OptionList filtered(const std::function<bool(const OptionDescriptor&)>& wanted) const;
  OptionList only(std::initializer_list<std::string_view> names) const;

  /// Assigns them in this list's order, whatever theirs, so that "no jitter" comes before "but a
  /// rotation". Names that are not in the list are passed over.
  void assign(const GivenOptions& given) const;
  /// Throws OptionError for the first that is out of range.
  void check() const;
  /// Gives their usual values to those that are unset and have one.
  void fill_in_usual() const;

 private:
  std::vector<OptionDescriptor> options_;
  std::string_view group_;
};

/// As help and provenance show it. Empty for std::monostate.
std::string to_text(const OptionValue& value);

/// The one option that every list has.
void add_threads(OptionList& list, int& threads);

}  // namespace haarvest
