#pragma once

#include <array>
#include <vector>

#include "train/integral/plan.h"
#include "train/integral/samples.h"
#include "train/patch.h"
#include "train/progress_monitor.h"

namespace haarvest {

/// The sizes of the objects to learn from.
std::vector<Size> object_sizes(const Corpus& corpus);

/// The objects, ready to be drawn from without end.
class Positives {
 public:
  /// Reads every picture that has objects.
  Positives(Corpus& corpus, const CascadePlan& plan);

  /// `count` jittered samples, spread evenly over the pictures. Without jitter there are only so
  /// many different ones, and no more are given.
  Samples draw(bool held_out, std::size_t count, Random random, ProgressMonitor& monitor) const;
  void set_fillers(std::vector<GrayImage> fillers) { fillers_ = std::move(fillers); }

  /// With too few pictures to spare any, both sides have them all.
  const std::vector<const Patch*>& patches(bool held_out) const {
    return sides_[held_out ? 1 : 0].patches;
  }
  bool has_held_out() const { return has_held_out_; }
  bool is_endless() const { return jitter_ != Jitter::none(); }
  std::size_t object_count() const { return object_count_; }
  std::size_t picture_count() const { return picture_count_; }
  std::size_t bytes() const;
  std::uint32_t checksum() const;
  /// The deviation that this share of the objects is under.
  double deviation_quantile(double share) const;

 private:
  struct Side {
    std::vector<const Patch*> patches;
    std::vector<double> ends;  ///< Running sum of the patches' weights.
  };

  Size window_;
  Jitter jitter_;
  bool mirror_;
  std::vector<std::vector<Patch>> by_scene_;
  std::array<Side, 2> sides_;
  std::vector<GrayImage> fillers_;
  std::size_t object_count_ = 0;
  std::size_t picture_count_ = 0;
  bool has_held_out_ = false;
};

}  // namespace haarvest
