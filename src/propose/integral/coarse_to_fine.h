#pragma once

#include <vector>

#include "propose/integral/scanner.h"

namespace haarvest {

/// The stages that say whether a window deserves a closer look. Empty for a model without any.
Route coarse_route(const IntegralCascade& cascade);

/// A search in two steps. The coarse route runs on some of a pyramid's levels, with wide steps.
/// Then the whole cascade runs near the windows that passed, on those levels and the ones between.
/// It borrows the pyramid.
class CoarseToFine {
 public:
  /// How many coarse levels can lead to a level between them. Twice misses less; once is faster.
  enum class Cover { kOnce, kTwice };

  CoarseToFine(const Pyramid& pyramid, double scale_factor, Cover cover);

  const Pyramid& coarse() const { return coarse_; }
  /// The pyramid's windows that each coarse one stands for.
  double thinning() const;

  /// Takes the coarse scan's result. Its hits are some of those of a whole scan of the pyramid, in
  /// the same order, and its counts of windows are of those that the search stands for.
  ScanResult look_closer(const Scanner& scanner, const ScanResult& promising,
                         bool count_stages = false) const;

 private:
  const Pyramid& pyramid_;
  int reach_;  ///< A coarse level stands for so many levels on each side of it.
  std::vector<int> coarse_levels_;
  Pyramid coarse_;
};

}  // namespace haarvest
