#pragma once

#include <algorithm>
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
    part_start_ = monitor_.seconds();
    part_end_ = ends_at;
  }
  /// Takes the share of that work which is done, and gives it back, or the share of its time that
  /// is gone if that is much more.
  double progress(double done) {
    constexpr double kSlack = 0.3;
    const double gone =
        (monitor_.seconds() - part_start_) / (start_ + part_end_ * allowed_ - part_start_);
    const double late = std::min((gone - kSlack) / (1 - kSlack), 1.0);
    hurried_ |= late > done;
    return std::max(done, late);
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
  /// As parallel_chunks, with ticks between.
  void for_each_run(std::size_t count, std::size_t run, const char* activity,
                    const std::function<void(std::size_t, std::size_t)>& body) {
    constexpr std::size_t kRunsBetweenTicks = 32;
    monitor_.for_each((count + run - 1) / run, kRunsBetweenTicks, subject_ + ": " + activity,
                      [&](std::size_t i) { body(i * run, std::min((i + 1) * run, count)); });
  }

 private:
  ProgressMonitor& monitor_;
  std::string subject_;
  double from_;
  double to_;
  double start_;
  double allowed_;
  double part_start_ = 0;
  double part_end_ = 0;
  bool hurried_ = false;
};

}  // namespace haarvest::channels
