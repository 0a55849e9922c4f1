#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "haarvest/train.h"
#include "train/integral/miner.h"

namespace haarvest {

/// The threshold of a prefix stage that is still growing. It rejects nothing.
inline constexpr float kOpenStage = -1e30F;

/// A run between two steps. With the data and the options it decides all that follows; positives
/// are not kept, since they are drawn again from the seed and the step.
struct TrainState {
  IntegralCascade cascade;
  ModelInfo info;
  int step = 0;
  MiningState mining;
  double hit_rate = 1;              ///< Of the whole cascade, on validation positives.
  double unreported_pass_rate = 1;  ///< Of negatives, since the last report.
  std::vector<StageReport> reports;

  /// Notes that this share of the negatives passed what was just added.
  void record_pass_rate(double share) {
    unreported_pass_rate *= share;
    mining.acceptance *= share;
  }
};

/// The bytes of its checkpoint.
std::string format_state(const TrainState& state);

/// Unset if there is no file. Throws Error if it is damaged.
std::optional<TrainState> load_state(const std::filesystem::path& file);

}  // namespace haarvest
