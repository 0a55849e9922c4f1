#include "train/run.h"

#include <optional>

#include "base/errors.h"
#include "base/file_lock.h"
#include "base/files.h"
#include "base/outputs.h"
#include "base/parallel.h"
#include "evaluate/census.h"
#include "model/branch.h"
#include "model/provenance.h"
#include "train/channels/train.h"
#include "train/integral/train.h"

namespace haarvest {
namespace {

void say_how_it_starts(const TrainOptions& options, const ProgressMonitor& monitor) {
  std::error_code ignored;
  const std::string name = options.checkpoint.string();
  if (std::filesystem::exists(options.checkpoint, ignored) && !options.resume) {
    monitor.note(fmt::format(
        "Starting afresh, over the checkpoint {}; `resume=true` would go on from it.", name));
  }
}

}  // namespace

TrainResult run_training(const TrainingData& data, const TrainOptions& options,
                         const TrainCallbacks& callbacks, const TrainingWork& work) {
  ProgressMonitor monitor(callbacks, options.time_limit_seconds);
  const TrainPlan plan = plan_training(data, options);
  if (!plan.reason.empty())
    monitor.note(fmt::format("This will be a Haar cascade, because {}.", plan.reason));
  std::optional<FileLock> lock;
  if (!options.checkpoint.empty()) {
    if (!options.resume) require_replaceable(options.checkpoint, OutputKind::kCheckpoint);
    require_writable(options.checkpoint);
    lock.emplace(options.checkpoint);
    say_how_it_starts(options, monitor);
  }
  TrainResult result{.stop = StopReason::kCancelled, .explanation = kUnfinished};
  with_threads(options.threads, [&] {
    try {
      result = work(plan, monitor);
      ModelInfo info = *result.cascade.value();
      note(info.provenance, kStoppedNote, result.explanation);
      note(info.provenance, kSetNote, census_of(data.positives));
      result.cascade = Cascade(result.cascade->branches(), std::move(info));
      result.seconds = monitor.seconds();
    } catch (const Interrupted& interrupted) {
      if (interrupted.reason == StopReason::kCancelled) return;
      fail("the time limit of {} s ran out before the first stage; allow more",
           options.time_limit_seconds);
    }
  });
  return result;
}

TrainResult train(const TrainingData& data, const TrainOptions& options,
                  const TrainCallbacks& callbacks) {
  return run_training(data, options, callbacks,
                      [&](const TrainPlan& plan, ProgressMonitor& monitor) {
                        return plan.method == Method::kBootstrap
                                   ? channels::train_branches(data, plan.given, monitor)
                                   : train_integral_cascade(data, plan, monitor);
                      });
}

}  // namespace haarvest
