#include "jobs/train_to_file.h"

#include "base/errors.h"
#include "jobs/run_files.h"

namespace haarvest {

namespace fs = std::filesystem;

TrainResult train_to_file(const fs::path& output, TrainOptions options, TrainCallbacks callbacks,
                          const Trainer& trainer, Observer& observer) {
  const RunFiles files(output, OutputKind::kDetector, options.resume, [](const fs::path& file) {
    const Cascade model = load_cascade(file);
    return SavedModel{model->provenance, static_cast<std::size_t>(model.weak_count())};
  });
  options.checkpoint = files.checkpoint;
  const ModelFormat format =
      format_for(output) == ModelFormat::kJson ? ModelFormat::kJson : options.format;
  const auto keep = [&](const Cascade& model) {
    save_cascade(model, files.so_far(model.weak_count()), format);
  };
  callbacks.stage = [&, shown = callbacks.stage](const StageReport& report, const Cascade& model) {
    keep(model);
    if (shown) shown(report, model);
  };
  TrainResult result = trainer(options, callbacks);
  if (!result.cascade) fail("interrupted before the first stage");
  const std::size_t learners = result.cascade->weak_count();
  if (result.stop == StopReason::kCancelled) {
    keep(*result.cascade);
    fail("interrupted. The model so far is {}; run it again with `resume=true` to go on",
         files.so_far(learners).string());
  }
  files.finish(
      learners, result.stop == StopReason::kTimeLimit,
      [&](const fs::path& file) { save_cascade(*result.cascade, file, format); }, observer);
  return result;
}

}  // namespace haarvest
