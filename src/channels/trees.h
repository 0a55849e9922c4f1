#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace haarvest::channels {

inline constexpr int kTreeDepth = 4;
inline constexpr int kLeaves = 1 << kTreeDepth;

/// A head has at most this many trees, which bounds its totals and its time.
inline constexpr int kMostHeadTrees = 1 << 15;
/// What 1.0 is in log odds.
inline constexpr int kLogOddsUnit = 256;

/// The difference of two of a sample's values, held within a signed byte.
inline std::int8_t difference(std::int8_t first, std::int8_t second) {
  return static_cast<std::int8_t>(std::clamp(first - second, -128, 127));
}

/// Whether the difference of two values exceeds a threshold. Value number 0 is always zero, so a
/// test of one value has that as its second.
struct ValueTest {
  std::uint16_t first = 0;
  std::uint16_t second = 0;
  std::int8_t threshold = 0;
  bool operator==(const ValueTest&) const = default;
};

/// Oblivious trees whose leaves add up. Test i of a tree gives bit i of its leaf's number.
struct Trees {
  int outputs = 1;
  std::vector<std::array<ValueTest, kTreeDepth>> tests;
  std::vector<std::int8_t> leaves;  ///< By tree, then leaf, then output.

  int size() const { return static_cast<int>(tests.size()); }
  bool empty() const { return tests.empty(); }
  const std::int8_t* leaves_of(int tree) const {
    return leaves.data() + std::ptrdiff_t{tree} * kLeaves * outputs;
  }
  bool operator==(const Trees&) const = default;
};

/// Throws Error, which starts with `name`, unless there are at most `most` trees, with so many
/// outputs, that read only a sample's `values`.
void validate(const char* name, const Trees& trees, int outputs, int values,
              int most = kMostHeadTrees);

/// Throws Error, naming `what`, for a model's number that is out of its range.
void check_range(const char* what, std::int64_t value, std::int64_t least, std::int64_t most);

/// `values[n]` gives value number n.
template <typename Values>
int leaf_of(const std::array<ValueTest, kTreeDepth>& tests, const Values& values) {
  int leaf = 0;
  for (int i = 0; i < kTreeDepth; ++i) {
    // Thresholds are from -128 to 126, so holding the difference within a byte changes nothing.
    leaf |= static_cast<int>(values[tests[i].first] - values[tests[i].second] > tests[i].threshold)
            << i;
  }
  return leaf;
}

/// The sum of trees `begin` .. `end - 1`, which have one output.
template <typename Values>
int total_of(const Trees& trees, const Values& values, int begin, int end) {
  int total = 0;
  for (int i = begin; i < end; ++i)
    total += trees.leaves[i * kLeaves + leaf_of(trees.tests[i], values)];
  return total;
}

/// Adds every tree's outputs to `totals`. A fixed extent lets the inner loop unroll.
template <typename Values, std::size_t kExtent>
void add_outputs(const Trees& trees, const Values& values, std::span<int, kExtent> totals) {
  for (int i = 0; i < trees.size(); ++i) {
    const std::int8_t* leaf = trees.leaves_of(i) + leaf_of(trees.tests[i], values) * totals.size();
    for (std::size_t k = 0; k < totals.size(); ++k) totals[k] += leaf[k];
  }
}

}  // namespace haarvest::channels
