#include "c_api/options.h"

#include <cmath>

#include "base/errors.h"
#include "base/text.h"
#include "detect/options.h"
#include "track/options.h"

namespace haarvest {
namespace {

OptionValue value_for(const OptionDescriptor& option, std::span<const double> numbers) {
  const auto require_count = [&](std::size_t count) {
    require_option(numbers.size() == count, "`{}` takes {}, not {}", option.field,
                   counted(count, "number"), numbers.size());
  };
  const auto whole = [&](std::size_t i) {
    require_option(numbers[i] == std::rint(numbers[i]) && std::abs(numbers[i]) <= INT32_MAX,
                   "`{}` takes whole numbers within 32 bits, not {}", option.field, numbers[i]);
    return static_cast<int>(numbers[i]);
  };
  switch (option.type) {
    case OptionType::kFlag:
      require_count(1);
      require_option(numbers[0] == 0 || numbers[0] == 1, "`{}` takes 0 or 1", option.field);
      return numbers[0] == 1;
    case OptionType::kInteger: require_count(1); return std::int64_t{whole(0)};
    case OptionType::kSize: require_count(2); return Size{whole(0), whole(1)};
    case OptionType::kRegion: require_count(4); return Rect{whole(0), whole(1), whole(2), whole(3)};
    case OptionType::kAngles: return std::vector(numbers.begin(), numbers.end());
    default: require_count(1); return numbers[0];
  }
}

}  // namespace

void set_option(std::string_view name, std::span<const double> numbers, TrackOptions& options) {
  OptionList list = describe(options.detect).filtered([](const OptionDescriptor& option) {
    return option.field != "threads";
  });
  for (const OptionDescriptor& option : describe(options)) list.add(option);
  std::vector<std::string> known;
  for (const OptionDescriptor& option : list) {
    if (option.field == name) return option.assign(value_for(option, numbers));
    known.emplace_back(option.field);
  }
  throw OptionError(fmt::format("there is no option {}; there are {}", excerpt(name),
                                some_of(known, ", ", known.size())));
}

}  // namespace haarvest
