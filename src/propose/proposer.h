#pragma once

#include <variant>

#include "propose/channels/cascade.h"
#include "propose/deep/pyramid.h"
#include "propose/integral/cascade.h"
#include "propose/integral/scan.h"

namespace haarvest {

/// What searches a whole picture. Each kind has `weak_count`, `validate` and `stricter`.
using Proposer = std::variant<IntegralCascade, channels::ChannelCascade, deep::DeepPyramid>;

/// Proposers made ready to run in one pass, in which those of a kind share their pyramid. It is
/// immutable, and borrows them.
class ProposerSet {
 public:
  explicit ProposerSet(std::vector<const Proposer*> proposers);

  /// Each one's proposals. Each has a range of sizes, and cues, which channel cascades heed. Haar
  /// and LBP cascades take their sizes from the options instead, but do not run if their ranges are
  /// empty.
  ProposalLists run(const Octaves& picture, std::span<const SizeRange> sizes,
                    std::span<const Cues> cues, const ScanRequest& request) const;

 private:
  std::vector<const Proposer*> proposers_;
  IntegralScan integral_;
};

}  // namespace haarvest
