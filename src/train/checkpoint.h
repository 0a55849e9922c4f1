#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/json.h"
#include "base/stopwatch.h"
#include "haarvest/train.h"

namespace haarvest {

/// The frame round every builder's state. docs/formats.md has the layout.
struct SavedRun {
  JsonValue header;     ///< The builder's own members.
  Cascade model;        ///< Its provenance says what run it belongs to.
  std::string payload;  ///< Any bytes.
};

/// A checkpoint's bytes. Each builder's layout has a `version` of its own, and `add_payload`
/// appends to the bytes so far.
std::string format_checkpoint(int version, const Json& header, const Cascade& model,
                              const std::function<void(std::string&)>& add_payload);

/// Unset if there is no file. Throws Error if it is damaged, or not of this version.
std::optional<SavedRun> read_checkpoint(const std::filesystem::path& file, int version);

/// Throws Error, naming the differences, unless `saved` has each of the notes in `now`.
void require_same_run(const std::filesystem::path& file, const Provenance& saved,
                      const Provenance& now);

Json to_json(const std::vector<StageReport>& reports);
std::vector<StageReport> read_reports(const JsonValue& json);

/// Writes a run's checkpoints, no more often than its options allow.
class CheckpointWriter {
 public:
  explicit CheckpointWriter(const TrainOptions& options);

  /// Call it whenever the run is in a state that it could resume from.
  void offer(const std::function<std::string()>& bytes);
  /// Call it when the time limit strikes, so that resuming loses none of the model.
  void flush();

 private:
  std::filesystem::path file_;
  double interval_;
  bool has_time_limit_;
  std::optional<Stopwatch> since_written_;
  std::string unwritten_;  ///< The last offer, under a time limit.
};

}  // namespace haarvest
