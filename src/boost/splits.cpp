#include "boost/splits.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace haarvest {
namespace {

/// Moves sums from the right part to the left, and rates the two.
class Sweep {
 public:
  /// Starts with everything on the right.
  void reset(const Round& round) {
    width_ = round.width;
    criterion_ = round.criterion;
    parts_.assign(2 * width_, {});
  }

  template <typename Item>
  void add(const Item* items) {
    for (std::size_t k = 0; k < width_; ++k) parts_[width_ + k] += items[k];
  }

  template <typename Item>
  void move_left(const Item* items) {
    for (std::size_t k = 0; k < width_; ++k) {
      parts_[k] += items[k];
      parts_[width_ + k] += Sums{-items[k].weight, -items[k].weighted_target};
    }
  }

  double merit() const { return criterion_->merit(parts_); }

 private:
  std::size_t width_ = 1;
  const Criterion* criterion_ = nullptr;
  std::vector<Sums> parts_;
};

struct Cut {
  std::size_t left_count = 0;
  double merit = kNoMerit;
};

Cut best_cut(const std::vector<int>& order, const std::vector<Sums>& sums, const Round& round) {
  thread_local Sweep sweep;
  sweep.reset(round);
  for (const int level : order) sweep.add(&sums[level * round.width]);
  Cut best;
  for (std::size_t count = 1; count < order.size(); ++count) {
    sweep.move_left(&sums[order[count - 1] * round.width]);
    if (const double merit = sweep.merit(); merit > best.merit) best = {count, merit};
  }
  return best;
}

/// Of equal means, the higher category comes first. Buckets leave little to compare, which is most
/// of the time of an LBP stump.
void sort_by_falling_mean(std::vector<int>& categories, const std::array<double, 256>& means) {
  constexpr int kBuckets = 256;
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  for (const int category : categories) {
    low = std::min(low, means[category]);
    high = std::max(high, means[category]);
  }
  const double scale = (kBuckets - 1) / (high - low);
  const auto bucket_of = [&](int category) {
    const double place = (high - means[category]) * scale;
    return place < kBuckets ? static_cast<int>(place) : 0;
  };
  std::array<int, kBuckets> ends{};
  for (const int category : categories) ++ends[bucket_of(category)];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::array<int, 256> sorted{};
  for (const int category : categories) sorted[--ends[bucket_of(category)]] = category;
  for (std::size_t i = 0; i < categories.size(); ++i) {
    const std::pair own(means[sorted[i]], sorted[i]);
    std::size_t at = i;
    for (; at > 0 && own > std::pair(means[categories[at - 1]], categories[at - 1]); --at)
      categories[at] = categories[at - 1];
    categories[at] = sorted[i];
  }
}

/// For one output, the best set is a cut of the categories in order of their mean target. For
/// several, each output's order is tried.
RatedSplit best_category_set(std::vector<int>& used, const std::vector<Sums>& sums,
                             const Round& round) {
  RatedSplit best;
  std::array<double, 256> means{};
  for (std::size_t k = 0; k < round.width; ++k) {
    for (const int level : used) {
      const Sums& sum = sums[level * round.width + k];
      means[level] = sum.weight > 0 ? sum.weighted_target / sum.weight : 0;
    }
    sort_by_falling_mean(used, means);
    const Cut cut = best_cut(used, sums, round);
    if (cut.merit <= best.merit) continue;
    best.merit = cut.merit;
    CategorySet& set = best.split.categories.emplace();
    for (std::size_t i = 0; i < cut.left_count; ++i) set[used[i] / 32] |= 1U << (used[i] % 32);
  }
  return best;
}

bool has_weight(std::span<const Sums> sums) {
  return std::any_of(sums.begin(), sums.end(), [](const Sums& sum) { return sum.weight > 0; });
}

/// Adds the missing values' part. They alone may tell the classes apart, with all else on one side.
RatedSplit with_missing(RatedSplit best, std::span<const Sums> missing, const Round& round,
                        const Rows& rows) {
  if (!has_weight(missing)) return best;
  if (best.merit == kNoMerit) {
    std::vector<Sums> present = sums_of(round, rows);
    for (std::size_t k = 0; k < round.width; ++k) present[k] = present[k] - missing[k];
    best = {{.threshold = std::numeric_limits<float>::max()}, round.criterion->merit(present)};
  }
  best.merit += round.criterion->merit(missing);
  return best;
}

}  // namespace

RatedSplit best_level_split(const QuantizedFeature& levels, const Round& round, const Rows& rows) {
  thread_local std::vector<Sums> sums;
  thread_local std::vector<int> used;
  add_up(levels, round, rows, sums);
  const auto sums_at = [&](int level) {
    return std::span(sums).subspan(level * round.width, round.width);
  };
  used.clear();
  for (int level = 0; level < levels.count; ++level) {
    if (has_weight(sums_at(level))) used.push_back(level);
  }
  RatedSplit best;
  if (levels.cuts.empty()) {
    best = best_category_set(used, sums, round);
  } else if (const Cut cut = best_cut(used, sums, round); cut.left_count > 0) {
    // In the middle of any empty levels.
    const int between = (used[cut.left_count - 1] + used[cut.left_count] - 1) / 2;
    best = {{.threshold = levels.cuts[between]}, cut.merit};
  }
  return used.empty() ? best : with_missing(best, sums_at(levels.count), round, rows);
}

RatedSplit best_exact_split(const std::vector<float>& values, const Round& round,
                            const Rows& rows) {
  std::vector<std::pair<float, std::uint32_t>> sorted;
  Rows missing;
  Sweep sweep;
  sweep.reset(round);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (std::isnan(values[i])) {
      missing.push_back(rows[i]);
      continue;
    }
    sorted.emplace_back(values[i], rows[i]);
    sweep.add(&round.moments[rows[i] * round.width]);
  }
  std::sort(sorted.begin(), sorted.end());
  RatedSplit best;
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    sweep.move_left(&round.moments[sorted[i - 1].second * round.width]);
    if (sorted[i].first == sorted[i - 1].first) continue;
    if (const double merit = sweep.merit(); merit > best.merit) {
      best = {{.threshold = midpoint(sorted[i - 1].first, sorted[i].first)}, merit};
    }
  }
  return sorted.empty() ? best : with_missing(best, sums_of(round, missing), round, rows);
}

std::vector<Sums> sums_of(const Round& round, const Rows& rows) {
  std::vector<Sums> sums(round.width);
  for (std::size_t k = 0; k < round.width; ++k) {
    Sums sum;
    for (const std::size_t row : rows) sum += round.moments[row * round.width + k];
    sums[k] = sum;
  }
  return sums;
}

}  // namespace haarvest
