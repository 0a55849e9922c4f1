#include "base/errors.h"

namespace haarvest {

void require_range(const char* option, double value, double low, double high) {
  require_option(value >= low && value <= high, "{} is {}, but must be from {} to {}", option,
                 value, low, high);
}

void fail_if_any(const std::vector<std::string>& problems) {
  constexpr int kMostShown = 20;
  std::string message;
  int count = 0;
  for (const std::string& problem : problems) {
    if (problem.empty()) continue;
    if (++count <= kMostShown) message += (count > 1 ? "\n" : "") + problem;
  }
  if (count > kMostShown) message += fmt::format("\n... and {} more", count - kMostShown);
  if (count > 0) throw Error(message);
}

std::string to_text(Size size) { return fmt::format("{}x{}", size.width, size.height); }

std::string counted(std::uint64_t count, const std::string& noun, const std::string& plural) {
  std::string digits = std::to_string(count);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  if (count == 1) return digits + " " + noun;
  return digits + " " + (plural.empty() ? noun + "s" : plural);
}

}  // namespace haarvest
