#include "options/option.h"

#include <algorithm>
#include <stdexcept>
#include <type_traits>

#include "base/errors.h"
#include "base/text.h"

namespace haarvest {
namespace {

template <typename... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <typename... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

/// How a field of some type is carried in an OptionValue.
template <typename Field>
struct Carried {
  using Plain = Field;
  using Value = std::conditional_t<std::is_same_v<Field, int>, std::int64_t, Field>;
  static OptionValue of(const Field& field) { return Value{field}; }
};

template <typename Field>
struct Carried<std::optional<Field>> : Carried<Field> {
  static OptionValue of(const std::optional<Field>& field) {
    return field ? Carried<Field>::of(*field) : OptionValue{};
  }
};

template <typename Plain>
constexpr OptionType type_of() {
  if (std::is_same_v<Plain, bool>) return OptionType::kFlag;
  if (std::is_same_v<Plain, int>) return OptionType::kInteger;
  if (std::is_same_v<Plain, std::uint64_t>) return OptionType::kSeed;
  if (std::is_same_v<Plain, double>) return OptionType::kNumber;
  if (std::is_same_v<Plain, Size>) return OptionType::kSize;
  return std::is_same_v<Plain, Rect> ? OptionType::kRegion : OptionType::kAngles;
}

bool means_unset(const OptionDescriptor& option, const OptionValue& value) {
  if (option.when_unset.empty() || option.is_optional) return false;
  return std::visit([]<typename Value>(const Value& held) { return held == Value{}; }, value);
}

void check_value(const OptionDescriptor& option, const OptionValue& value) {
  if (means_unset(option, value)) return;
  const auto check_number = [&](double number, const char* part = "") {
    if (number >= option.low && number <= option.high) return;
    require_option(std::isfinite(option.low), "`{}` is not a number", option.field);
    throw OptionError(fmt::format("{}`{}` is {}, but must be from {} to {}", part, option.field,
                                  number, option.low, option.high));
  };
  const auto check_word = [&](std::string_view word) {
    if (std::count(option.words.begin(), option.words.end(), word) > 0) return;
    std::string allowed;
    for (const std::string_view known : option.words)
      allowed.append(allowed.empty() ? "" : ", ").append(known);
    throw OptionError(
        fmt::format("`{}`: {} is not one of {}", option.field, excerpt(word), allowed));
  };
  std::visit(Overloaded{[](std::monostate) {}, [](bool) {}, [](std::uint64_t) {},
                        [&](std::int64_t number) { check_number(static_cast<double>(number)); },
                        [&](double number) { check_number(number); },
                        [&](const std::string& text) {
                          if (option.type == OptionType::kWord) return check_word(text);
                          for (const std::string_view word : split(text, ",")) check_word(word);
                        },
                        [&](Size size) {
                          for (const int side : {size.width, size.height})
                            check_number(side, "a side of ");
                        },
                        [&](const Rect& box) {
                          require_option(!box.empty(), "`{}` needs a width and a height",
                                         option.field);
                          for (const int number : {box.x, box.y, box.width, box.height})
                            check_number(number, "a number of ");
                        },
                        [&](const std::vector<double>& numbers) {
                          for (const double number : numbers) check_number(number, "one of ");
                        }},
             value);
}

}  // namespace

OptionDescriptor& OptionDescriptor::range(double least, double most) {
  low = least;
  high = most;
  return *this;
}

OptionDescriptor& OptionDescriptor::automatic(std::string_view text) {
  when_unset = text;
  return *this;
}

OptionDescriptor& OptionDescriptor::usually(OptionValue value) {
  usual = std::move(value);
  return *this;
}

OptionDescriptor& OptionDescriptor::only_for(std::string_view method_name) {
  method = method_name;
  return *this;
}

OptionDescriptor& OptionDescriptor::common() {
  is_common = true;
  return *this;
}

OptionDescriptor& OptionDescriptor::only(Offered where) {
  offered = where;
  return *this;
}

OptionDescriptor& OptionDescriptor::noted(std::string_view entry, std::string_view prefix) {
  note = entry;
  note_prefix = prefix;
  return *this;
}

OptionDescriptor& OptionDescriptor::noted(std::string_view entry, std::string_view off,
                                          std::string_view on) {
  note_flag = {off, on};
  return noted(entry);
}

OptionValue OptionDescriptor::value() const {
  OptionValue held = get();
  return means_unset(*this, held) ? OptionValue{} : held;
}

void OptionDescriptor::assign(const OptionValue& given) const {
  if (given == OptionValue{}) return;
  check_value(*this, given);
  set(given);
}

std::string OptionDescriptor::default_text() const {
  if (type == OptionType::kFlag && !is_optional) return {};
  return when_unset.empty() ? to_text(usual == OptionValue{} ? get() : usual)
                            : std::string(when_unset);
}

template <typename Field>
OptionDescriptor& OptionList::add(std::string_view name, std::string_view field, Field& target,
                                  std::string_view help) {
  using Plain =
      typename Carried<Field>::Plain;  // NOLINT(readability-redundant-typename): clang 14.
  using Value = typename Carried<Field>::Value;  // NOLINT(readability-redundant-typename)
  const auto set = [&target](const OptionValue& value) {
    target = static_cast<Plain>(std::get<Value>(value));
  };
  return add({.name = name,
              .field = field,
              .help = help,
              .type = type_of<Plain>(),
              .get = [&target] { return Carried<Field>::of(target); },
              .set = set,
              .is_optional = !std::is_same_v<Plain, Field>});
}

using Text = std::string_view;
template OptionDescriptor& OptionList::add(Text, Text, bool&, Text);
template OptionDescriptor& OptionList::add(Text, Text, int&, Text);
template OptionDescriptor& OptionList::add(Text, Text, std::uint64_t&, Text);
template OptionDescriptor& OptionList::add(Text, Text, double&, Text);
template OptionDescriptor& OptionList::add(Text, Text, Size&, Text);
template OptionDescriptor& OptionList::add(Text, Text, Rect&, Text);
template OptionDescriptor& OptionList::add(Text, Text, std::vector<double>&, Text);
template OptionDescriptor& OptionList::add(Text, Text, std::optional<bool>&, Text);
template OptionDescriptor& OptionList::add(Text, Text, std::optional<int>&, Text);
template OptionDescriptor& OptionList::add(Text, Text, std::optional<double>&, Text);

OptionDescriptor& OptionList::add(OptionDescriptor option) {
  constexpr std::size_t kUsualLength = 12;  // Every scan checks its options, so they are not moved.
  if (options_.empty()) options_.reserve(kUsualLength);
  option.group = group_;
  return options_.emplace_back(std::move(option));
}

OptionDescriptor& OptionList::operator[](std::string_view name) {
  for (OptionDescriptor& option : options_) {
    if (option.name == name) return option;
  }
  throw std::logic_error(fmt::format("there is no option {}", name));
}

OptionList OptionList::filtered(const std::function<bool(const OptionDescriptor&)>& wanted) const {
  OptionList list = *this;
  std::erase_if(list.options_, [&](const OptionDescriptor& option) { return !wanted(option); });
  return list;
}

OptionList OptionList::only(std::initializer_list<std::string_view> names) const {
  return filtered([&](const OptionDescriptor& option) {
    return std::count(names.begin(), names.end(), option.name) > 0;
  });
}

void OptionList::assign(const GivenOptions& given) const {
  for (const OptionDescriptor& option : options_) {
    for (const auto& [name, value] : given) {
      if (name == option.name) option.assign(value);
    }
  }
}

void OptionList::check() const {
  for (const OptionDescriptor& option : options_) check_value(option, option.get());
}

void OptionList::fill_in_usual() const {
  for (const OptionDescriptor& option : options_) {
    if (option.value() == OptionValue{}) option.assign(option.usual);
  }
}

std::string to_text(const OptionValue& value) {
  return std::visit(Overloaded{[](std::monostate) { return std::string(); },
                               [](Size size) { return to_text(size); },
                               [](const Rect& box) {
                                 return fmt::format("{},{},{},{}", box.x, box.y, box.width,
                                                    box.height);
                               },
                               [](const std::vector<double>& numbers) {
                                 std::string text;
                                 for (const double number : numbers)
                                   text += fmt::format("{}{}", text.empty() ? "" : ",", number);
                                 return text;
                               },
                               [](const auto& plain) { return fmt::format("{}", plain); }},
                    value);
}

void add_threads(OptionList& list, int& threads) {
  list.add("threads", "threads", threads, "Threads to use; results do not depend on it")
      .range(1, 4096)
      .automatic("all cores");
}

}  // namespace haarvest
