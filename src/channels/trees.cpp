#include "channels/trees.h"

#include "base/errors.h"

namespace haarvest::channels {

void check_range(const char* what, std::int64_t value, std::int64_t least, std::int64_t most) {
  if (value < least || value > most)
    fail("{} is {}, but must be from {} to {}", what, value, least, most);
}

void validate(const char* name, const Trees& trees, int outputs, int values, int most) {
  located(name, [&] {
    check_range("the count of trees", trees.size(), 0, most);
    if (!trees.empty()) check_range("the count of outputs", trees.outputs, outputs, outputs);
    const auto leaves = std::int64_t{trees.size()} * kLeaves * outputs;
    check_range("the count of leaves", std::ssize(trees.leaves), leaves, leaves);
    for (const auto& tests : trees.tests) {
      for (const ValueTest& test : tests) {
        check_range("a value's number", std::max(test.first, test.second), 0, values - 1);
        check_range("a test's threshold", test.threshold, -128, 126);
      }
    }
  });
}

}  // namespace haarvest::channels
