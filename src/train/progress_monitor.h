#pragma once

#include <functional>
#include <string>

#include <atomic>
#include <thread>

#include "base/stopwatch.h"
#include "haarvest/train.h"

namespace haarvest {

/// Unwinds a run that was cancelled or ran out of time. It never leaves the library.
struct Interrupted {
  StopReason reason;
};

/// The link between a run and its caller: progress out, cancellation and the time limit in.
class ProgressMonitor {
 public:
  ProgressMonitor(const TrainCallbacks& callbacks, double time_limit_seconds);

  /// Reports, and throws Interrupted if the run must stop.
  void tick(const std::string& activity);
  /// The same for any thread, inside a loop: it reports now and then on the caller's thread, and
  /// once that has been interrupted, it throws on all.
  void poll();
  void note(const std::string& text) const;
  /// Hands a finished stage to the caller. `model` is called only if anyone is listening.
  void report(const StageReport& stage, const std::function<Cascade()>& model) const;
  /// Progress never runs backwards.
  void reach(double fraction);
  /// Frees the time that was kept back for finishing.
  void begin_finishing() {
    usable_share_ = 1;
    stopped_ = false;
  }
  double seconds() const { return stopwatch_.seconds(); }

  /// A parallel loop, with a tick after each `batch` items.
  void for_each(std::size_t count, std::size_t batch, const std::string& activity,
                const std::function<void(std::size_t)>& body);

 private:
  /// Of a time limit, kept back for choosing the default threshold and saving.
  static constexpr double kFinishingShare = 0.12;

  const TrainCallbacks& callbacks_;
  double time_limit_;
  double usable_share_ = 1 - kFinishingShare;
  double fraction_ = 0;
  Stopwatch stopwatch_;
  std::thread::id caller_ = std::this_thread::get_id();
  std::string activity_;
  double last_tick_ = 0;
  StopReason reason_ = StopReason::kCancelled;
  std::atomic<bool> stopped_ = false;  ///< For that reason.
};

}  // namespace haarvest
