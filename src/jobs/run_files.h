#pragma once

#include <filesystem>
#include <functional>

#include "haarvest/cascade.h"
#include "haarvest/output_kind.h"
#include "jobs/observer.h"

namespace haarvest {

struct SavedModel {
  Provenance provenance;
  std::size_t learners = 0;
};

/// Where a long run keeps its work, so that being killed loses little and harms nothing.
class RunFiles {
 public:
  using Read = std::function<SavedModel(const std::filesystem::path&)>;
  using Save = std::function<void(const std::filesystem::path&)>;

  /// Throws now if the output could not be written later, or NAME.partial.EXT is someone else's.
  RunFiles(const std::filesystem::path& target, OutputKind kind, bool resuming, const Read& read);

  /// Where a model of so many learners goes while the run lasts: to the output itself, unless that
  /// holds something finished, or something longer that is being resumed. Else NAME.partial.EXT.
  const std::filesystem::path& so_far(std::size_t learners) const;

  /// Saves the last model and clears the rest away, but for the checkpoint of a run that ran out of
  /// time. Throws Error instead if resuming would replace a longer model.
  void finish(std::size_t learners, bool out_of_time, const Save& save, Observer& observer) const;

  const std::filesystem::path checkpoint;

 private:
  std::filesystem::path output_;
  std::filesystem::path partial_;
  bool output_is_finished_ = false;
  std::size_t least_learners_ = 0;  ///< Of a model that may replace the output.
  bool from_checkpoint_ = false;
};

}  // namespace haarvest
