#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <numeric>
#include <utility>
#include <vector>

namespace haarvest {

/// SplitMix64. The standard distributions differ between libraries, and a seed must not.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  /// An independent generator for numbered work, so that threads need no shared state.
  Random fork(std::uint64_t key) const {
    return Random(Random(state_ ^ Random(key).next()).next());
  }

  std::uint64_t next() {
    std::uint64_t z = state_ += 0x9E3779B97F4A7C15U;
    z = (z ^ (z >> 30U)) * 0xBF58476D1CE4E5B9U;
    z = (z ^ (z >> 27U)) * 0x94D049BB133111EBU;
    return z ^ (z >> 31U);
  }

  /// In [0, 1).
  double unit() { return static_cast<double>(next() >> 11U) * 0x1p-53; }
  double between(double low, double high) { return low + (high - low) * unit(); }
  double within(double limit) { return between(-limit, limit); }
  /// Between 1 / limit and limit, evenly on a log scale.
  double ratio(double limit) { return std::exp(within(std::log(limit))); }
  bool chance(double probability) { return unit() < probability; }

  /// In [0, count).
  template <typename Integer>
  Integer below(Integer count) {
    return static_cast<Integer>(unit() * static_cast<double>(count));
  }

  /// Roughly standard normal: the sum of four uniform numbers.
  double bell() {
    const std::uint64_t bits = next();
    const std::uint64_t sum =
        (bits & 0xFFFFU) + ((bits >> 16U) & 0xFFFFU) + ((bits >> 32U) & 0xFFFFU) + (bits >> 48U);
    return (static_cast<double>(sum) / 65535 - 2) * std::numbers::sqrt3;
  }

  /// Keeps `count` of the items, or all if there are fewer, in random order.
  template <typename Item>
  void keep(std::vector<Item>& items, std::size_t count) {
    count = count < items.size() ? count : items.size();
    for (std::size_t i = 0; i < count; ++i) std::swap(items[i], items[i + below(items.size() - i)]);
    items.erase(items.begin() + static_cast<std::ptrdiff_t>(count), items.end());
  }

  std::vector<std::size_t> permutation(std::size_t count) {
    std::vector<std::size_t> order(count);
    std::iota(order.begin(), order.end(), std::size_t{0});
    keep(order, count);
    return order;
  }

 private:
  std::uint64_t state_;
};

}  // namespace haarvest
