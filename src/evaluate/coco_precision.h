#pragma once

#include <array>
#include <vector>

#include "evaluate/matching.h"

namespace haarvest {

/// COCO's mean of the precision at 101 recalls. `outcomes` are a class's, best candidate first.
double interpolated_precision(const std::vector<Outcome>& outcomes, int objects);

/// Gathers one class's candidates picture by picture, and gives its average precision by the rules
/// of COCO's evaluation (Lin et al., 2014), for objects of all sizes.
class CocoPrecision {
 public:
  /// `scores` are those of the matcher's candidates.
  void add_picture(const BoxMatcher& matcher, const std::vector<double>& scores);
  /// Sets the average precisions, given `objects`.
  void finish(ClassEvaluation& figures);

 private:
  static constexpr std::size_t kOverlaps = 10;

  struct Ranked {
    double score = 0;
    bool is_past_cap = false;
    std::array<Outcome, kOverlaps> outcomes{};
  };

  double average_precision(std::size_t overlap, int objects) const;

  std::vector<Ranked> candidates_;
};

}  // namespace haarvest
