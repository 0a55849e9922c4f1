#pragma once

#include "train/session.h"

// Each builder grows session.state.cascade a step at a time, from wherever it stands, and says why
// it stopped. If it is interrupted, the cascade is whole.

namespace haarvest {

StopReason build_viola_jones(Session& session);

/// Prefix or WaldBoost. With `trained`, its weak classifiers are taken in order instead of
/// boosting.
StopReason build_sequence(Session& session, const CascadeData* trained);

/// With fewer negatives than this to learn from, a step would only learn them by heart.
inline std::size_t least_negatives(const Session& session) {
  const std::size_t wanted = session.sizes.negatives;
  return session.state.cascade.stages.empty() ? 1 : std::min<std::size_t>(100, (wanted + 3) / 4);
}

}  // namespace haarvest
