#pragma once

#include <optional>

#include "propose/deep/proposer.h"
#include "refine/deep_refiner.h"

namespace haarvest {

/// The backbone, and the heads that read its maps. All of a model's branches share them.
struct DeepChannels {
  deep::Network backbone;
  std::optional<deep::DeepProposer> proposer;
  std::optional<deep::DeepRefiner> refiner;
  float cascade_min_score = 0;  ///< The model's threshold when it runs without them.

  bool operator==(const DeepChannels&) const = default;
};

/// The parts that have an opinion of a proposal. The refiner has one for each of its cuts.
enum Witness : std::uint8_t { kTrees, kDeepProposer, kDeepRefiner };

/// How far each witness's log odds count, in kLogOddsUnit.
using Beliefs = std::array<int, 3>;
inline constexpr Beliefs kUsualBeliefs{96, 192, 128};

}  // namespace haarvest
