#include "train/progress_monitor.h"

#include <algorithm>

#include "base/parallel.h"

namespace haarvest {

ProgressMonitor::ProgressMonitor(const TrainCallbacks& callbacks, double time_limit_seconds)
    : callbacks_(callbacks), time_limit_(time_limit_seconds) {}

void ProgressMonitor::tick(const std::string& activity) {
  if (time_limit_ > 0) reach(seconds() / time_limit_);
  activity_ = activity;
  last_tick_ = seconds();
  const bool cancelled = callbacks_.progress && !callbacks_.progress({activity, fraction_});
  if (!cancelled && (time_limit_ == 0 || seconds() <= usable_share_ * time_limit_)) return;
  reason_ = cancelled ? StopReason::kCancelled : StopReason::kTimeLimit;
  stopped_ = true;
  throw Interrupted{reason_};
}

void ProgressMonitor::poll() {
  constexpr double kInterval = 0.2;
  if (stopped_) throw Interrupted{reason_};
  if (std::this_thread::get_id() == caller_ && seconds() > last_tick_ + kInterval) tick(activity_);
}

void ProgressMonitor::note(const std::string& text) const {
  if (callbacks_.note) callbacks_.note(text);
}

void ProgressMonitor::report(const StageReport& stage,
                             const std::function<Cascade()>& model) const {
  if (callbacks_.stage) callbacks_.stage(stage, model());
}

void ProgressMonitor::reach(double fraction) { fraction_ = std::clamp(fraction, fraction_, 1.0); }

void ProgressMonitor::for_each(std::size_t count, std::size_t batch, const std::string& activity,
                               const std::function<void(std::size_t)>& body) {
  for (std::size_t first = 0; first < count; first += batch) {
    tick(activity);
    parallel_for(std::min(batch, count - first), [&](std::size_t i) { body(first + i); });
  }
}

}  // namespace haarvest
