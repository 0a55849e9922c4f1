#include "jobs/run_files.h"

#include "base/errors.h"
#include "base/files.h"
#include "base/outputs.h"
#include "model/provenance.h"

namespace haarvest {

namespace fs = std::filesystem;

RunFiles::RunFiles(const fs::path& target, OutputKind kind, bool resuming, const Read& read)
    : checkpoint(target.string() + ".checkpoint"),
      output_(target),
      partial_(fs::path(target).replace_extension(".partial" + target.extension().string())) {
  require_writable(output_);
  require_replaceable(partial_, kind);
  from_checkpoint_ = resuming && fs::exists(checkpoint);
  output_is_finished_ = fs::exists(output_);
  if (!fs::is_regular_file(output_)) return;
  try {
    const SavedModel saved = read(output_);
    output_is_finished_ = note_of(saved.provenance, kStoppedNote) != kUnfinished;
    if (resuming) least_learners_ = saved.learners;
  } catch (const Error&) {
    return;  // It is no model, and stays until there is a whole one.
  }
}

const fs::path& RunFiles::so_far(std::size_t learners) const {
  return output_is_finished_ || learners < least_learners_ ? partial_ : output_;
}

void RunFiles::finish(std::size_t learners, bool out_of_time, const Save& save,
                      Observer& observer) const {
  // A run that went on from its checkpoint to its end has the model that was asked for.
  if (learners < least_learners_ && (out_of_time || !from_checkpoint_)) {
    save(partial_);
    fail(
        "{} has {}, and this run ended with {}, so it is left as it is and the new model is {}. {}",
        output_.string(), counted(least_learners_, "learner"), learners, partial_.string(),
        out_of_time ? "Allow more time to go on" : "Leave `resume=true` out to replace it");
  }
  save(output_);
  std::error_code ignored;
  if (output_is_finished_ || least_learners_ > 0) fs::remove(partial_, ignored);
  if (out_of_time) {
    observer.note(
        fmt::format("The checkpoint {} is kept: run it again with `resume=true` to go on.",
                    checkpoint.string()));
  } else {
    fs::remove(checkpoint, ignored);
  }
}

}  // namespace haarvest
