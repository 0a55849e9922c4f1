#pragma once

#include <optional>

#include "propose/proposal.h"
#include "train/corpus/corpus.h"

namespace haarvest::deep {

/// A head learns in phases, each on freshly drawn samples.
struct DescentRecipe {
  int phases = 1;
  std::size_t samples = 0;  ///< In each phase.
  int passes = 1;           ///< Over them.
};

struct ProposerPlan {
  int picture_size = 0;
  SizeRange sizes;
  int first_level = 0;
  int levels = 0;
  DescentRecipe recipe;
};

struct RefinerPlan {
  int cut_cells = 0;
  std::size_t proposal_views = 0;
  DescentRecipe recipe;
};

struct DeepPlan {
  std::optional<ProposerPlan> proposer;  ///< Unset if the objects would be too small for it.
  RefinerPlan refiner;

  int levels() const;
};

/// A few objects are soon learnt, and many have more to teach. 1 is the usual.
double effort_for(const Corpus& corpus);

/// The heads' shapes follow the sizes of the objects, and their samples the effort. A phase's
/// samples take at most `sample_bytes`.
DeepPlan plan_heads(const Corpus& corpus, double effort, std::size_t sample_bytes);

}  // namespace haarvest::deep
