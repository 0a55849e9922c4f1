#include "training_view.h"

#include "base/errors.h"
#include "console.h"
#include "train/judge/verdict.h"

namespace haarvest::cli {

TrainCallbacks training_view(std::function<void(const Cascade&)> keep) {
  catch_interrupts();
  const auto on_progress = [](const TrainProgress& progress) {
    show_progress(progress.fraction, progress.activity);
    return !interrupted();
  };
  const auto on_stage = [keep = std::move(keep), headed = false](const StageReport& r,
                                                                 const Cascade& cascade) mutable {
    if (keep) keep(cascade);
    if (!r.summary.empty()) return say(fmt::format("{} ({:.1f} s)", r.summary, r.seconds));
    if (!std::exchange(headed, true)) {
      say("stage  learners  hit rate  false alarms  overall hit  overall false  positives  "
          "negatives  seconds");
    }
    say(fmt::format("{:5}  {:8}  {:8.4f}  {:12.3f}  {:11.4f}  {:13.1e}  {:9}  {:9}  {:7.1f}",
                    r.number, r.learners, r.hit_rate, r.false_alarm_rate, r.overall_hit_rate,
                    r.overall_false_alarm_rate, r.positives, r.negatives, r.seconds));
  };
  return {on_progress, say, on_stage};
}

void say_outcome(const TrainResult& result, const std::filesystem::path& model) {
  if (!result.cascade) return;
  for (const std::string& line : closing_lines(result, model.string())) say(line);
}

}  // namespace haarvest::cli
