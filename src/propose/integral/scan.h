#pragma once

#include "propose/integral/scanner.h"
#include "propose/proposal.h"

namespace haarvest {

/// Haar and LBP cascades that run over one pyramid. It is immutable, and borrows them.
class IntegralScan {
 public:
  explicit IntegralScan(std::vector<const IntegralCascade*> cascades);

  /// Each cascade's merged windows, best first. They may overhang the picture. Survivors are
  /// counted for the first cascade only.
  ProposalLists run(const Octaves& picture, const ScanRequest& request) const;

 private:
  /// Cascades without coarse stages do their whole scan in the first step.
  std::vector<ScanResult> scan_coarse_to_fine(const std::vector<Pyramid>& pyramids,
                                              double scale_factor, bool counting) const;

  std::vector<const IntegralCascade*> cascades_;
  std::vector<Scanner> scanners_;
  std::vector<bool> is_coarse_;
  std::vector<Scanner> first_scanners_;  ///< Empty unless a cascade has coarse stages.
};

}  // namespace haarvest
