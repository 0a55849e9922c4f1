#pragma once

#include <cstdint>

#include "propose/integral/scanner.h"
#include "train/integral/backgrounds.h"
#include "train/integral/samples.h"

namespace haarvest {

/// All that a checkpoint must keep of mining.
struct MiningState {
  Samples negatives;  ///< Those that have passed the cascade so far.
  std::uint64_t next_view = 0;
  std::uint64_t windows = 0;  ///< Scanned so far.
  double acceptance = 1;      ///< The share of contrasty windows that the cascade passes.
};

/// Finds negatives that the cascade still accepts, with the detector's own scan.
///
/// Each view is scanned once, and what it gives is kept until a stage rejects it. While survivors
/// are common, a few random bands of many views are scanned, for variety; once they are rare, all.
class Miner {
 public:
  /// Borrows the backgrounds.
  Miner(const Backgrounds& backgrounds, const CascadePlan& plan);

  /// The windows that the whole run may scan, so that it always ends.
  std::uint64_t budget() const { return budget_; }

  /// Mines until there are `wanted` negatives to train on, or `state.windows` reaches `limit`.
  /// Those to train on must have at least `least_strength`; held-out ones are always a fair sample.
  void top_up(MiningState& state, const IntegralCascade& cascade, std::size_t wanted,
              std::uint64_t limit, ProgressMonitor& monitor, double least_strength = 0) const;

  /// Window-sized pieces of the backgrounds, at random.
  std::vector<GrayImage> fillers(std::size_t count) const;

 private:
  struct MinedNegatives {
    Samples negatives;
    std::uint64_t windows = 0;
    std::uint64_t judged = 0;
    std::uint64_t passed = 0;  ///< Of those judged.
  };

  struct Request {
    double acceptance = 1;
    double quota = 0;  ///< Negatives to aim for in a view.
    double least_strength = 0;
    bool wants_held_out = true;
  };

  MinedNegatives search(const Scanner& scanner, std::uint64_t index, const Request& request) const;

  const Backgrounds& backgrounds_;
  Size window_;
  std::unique_ptr<Pyramid> (*make_pyramid_)(const BackgroundView&, Size, Random&);
  bool may_scan_coarsely_;
  std::size_t views_for_variety_;
  Random random_;
  std::uint64_t budget_;
};

}  // namespace haarvest
