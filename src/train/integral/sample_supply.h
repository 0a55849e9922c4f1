#pragma once

#include "train/integral/miner.h"
#include "train/integral/positives.h"
#include "train/integral/sample_counts.h"

namespace haarvest {

/// A run's pictures, read and made ready to give samples. Immutable.
class SampleSupply {
 public:
  /// Reads every picture, and tells the caller what it found. It borrows the corpus, whose
  /// cache is `taken_bytes` smaller than the budget would have it.
  SampleSupply(Corpus& corpus, const CascadePlan& plan, std::size_t taken_bytes,
               const ProgressMonitor& monitor);
  SampleSupply(const SampleSupply&) = delete;
  SampleSupply& operator=(const SampleSupply&) = delete;

  const Positives& positives() const { return positives_; }
  const SampleCounts& counts() const { return counts_; }
  const Backgrounds& backgrounds() const { return backgrounds_; }
  const Miner& miner() const { return miner_; }

 private:
  Positives positives_;
  SampleCounts counts_;
  Backgrounds backgrounds_;
  Miner miner_;
};

/// A cascade without stages, with all that the plan and the data decide, which it also notes.
/// Throws Error if most of the objects would count as flat.
IntegralCascade empty_cascade(const CascadePlan& plan, const SampleSupply& supply,
                              const ProgressMonitor& monitor, Provenance& notes);

}  // namespace haarvest
