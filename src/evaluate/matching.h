#pragma once

#include <cstddef>
#include <vector>

#include "haarvest/evaluate.h"

namespace haarvest {

ExactBox exact(const Rect& box);

/// Matches the candidates of one class in one picture, at any least overlap.
class BoxMatcher {
 public:
  struct Match {
    Outcome outcome = Outcome::kFalse;
    std::size_t object = 0;  ///< If it is found.
  };
  struct Neighbour {
    std::size_t object = 0;
    double overlap = 0;
  };

  /// `candidates` are ordered by score, best first.
  BoxMatcher(const std::vector<ExactBox>& candidates, const std::vector<ExactBox>& objects,
             const std::vector<ExactBox>& ignored);

  /// Each candidate takes the free object that it overlaps most, if by
  /// `min_overlap`. Failing that, it is ignored if `min_inside` of it lies in an ignored region.
  std::vector<Match> match(double min_overlap, double min_inside) const;

  /// The objects that a candidate touches, in their order.
  const std::vector<Neighbour>& neighbours(std::size_t candidate) const {
    return candidates_[candidate].objects;
  }

 private:
  struct Surroundings {
    std::vector<Neighbour> objects;
    double inside_ignored = 0;
  };

  std::size_t object_count_;
  std::vector<Surroundings> candidates_;
};

/// Whether a box belongs to an ignored region: it matches one, or lies mostly inside it.
bool is_ignored(const Rect& box, const std::vector<Rect>& ignored, double min_overlap);

}  // namespace haarvest
