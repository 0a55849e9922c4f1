#pragma once

#include <string>
#include <vector>

#include "haarvest/train.h"
#include "model/branch.h"
#include "train/channels/recipe.h"

namespace haarvest::channels {

/// How many of its trees each branch may have, so that the model's C export fits its flash.
class FlashBudget {
 public:
  /// Throws OptionError if not even one batch of trees for each head fits.
  FlashBudget(const TrainOptions& options, const std::vector<Branch>& branches,
              const std::vector<std::string>& classes, std::size_t bytes_in_hand = 0);

  /// 0 if there is no limit.
  int kilobytes() const { return kilobytes_; }
  /// Of the refiner's trees, against what the effort alone would give.
  double share() const { return share_; }
  /// For a branch of so many classes, at the run's effort or less.
  Recipe recipe(double effort, std::size_t classes) const;

 private:
  double effort_;
  MemoryBudget memory_;
  int kilobytes_;
  double share_ = 1;
  bool narrow_leaves_ = false;
};

}  // namespace haarvest::channels
