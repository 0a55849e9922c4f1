#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "haarvest/train.h"
#include "opencv/stage_folder.h"

namespace haarvest {

/// opencv_traincascade's flags with their defaults, and a few of our own. Errors name the flags.
struct TrainCascadeFlags {
  std::filesystem::path folder;
  int positives = 2000;
  int negatives = 1000;
  int stages = 20;
  Size window{24, 24};
  std::string feature_type = "HAAR";
  OpenCvSettings settings;
  double break_ratio = -1;
  bool old_layout = false;
  int threads = 0;
  std::uint64_t seed = TrainOptions{}.seed;
  int memory_megabytes = TrainOptions{}.memory_megabytes;
  double time_limit_seconds = 0;
};

/// A run in an output folder, which either trainer may have begun.
class TrainCascade {
 public:
  /// Checks the flags, and reads the stages that the folder holds.
  explicit TrainCascade(const TrainCascadeFlags& flags);

  const std::filesystem::path& output() const { return output_; }
  std::size_t stages_done() const { return done_ ? done_->integral()->stages.size() : 0; }
  bool is_complete() const;
  /// From the stages done, of which there must be some.
  void write_output() const;

  /// Trains the other stages. Each is written to the folder, and to the output, as it ends.
  TrainResult train(TrainingData data, TrainCallbacks callbacks) const;

 private:
  TrainOptions options_;
  StageFolder folder_;
  std::filesystem::path output_;
  std::optional<Cascade> done_;
};

}  // namespace haarvest
