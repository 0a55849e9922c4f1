#pragma once

#include <cmath>
#include <string>

#include "train/progress_monitor.h"

namespace haarvest::channels {

/// One step's share of the run. Under a time limit each step stops short on its own, so that every
/// class gets some of each.
class StepTimer {
 public:
  /// The step takes the run from the share `from` of its work to `to`. A limit of 0 is none.
  StepTimer(ProgressMonitor& monitor, std::string subject, double from, double to,
            double time_limit)
      : monitor_(monitor),
        subject_(std::move(subject)),
        from_(from),
        to_(to),
        start_(monitor.seconds()),
        allowed_(time_limit > 0 ? (time_limit - start_) * (to - from) / (1 - from) : HUGE_VAL) {}

  /// Says that the work which follows ends at this share of the step.
  void begin_part(double ends_at) {
    monitor_.reach(from_ + part_end_ * (to_ - from_));
    part_end_ = ends_at;
  }
  bool has_time() {
    const bool in_time = monitor_.seconds() < start_ + part_end_ * allowed_;
    hurried_ |= !in_time;
    return in_time;
  }
  double allowed_seconds() const { return allowed_; }
  /// Whether any work was left out.
  bool hurried() const { return hurried_; }
  /// As ProgressMonitor::tick.
  void tick(const char* activity) { monitor_.tick(subject_ + ": " + activity); }

 private:
  ProgressMonitor& monitor_;
  std::string subject_;
  double from_;
  double to_;
  double start_;
  double allowed_;
  double part_end_ = 0;
  bool hurried_ = false;
};

}  // namespace haarvest::channels
