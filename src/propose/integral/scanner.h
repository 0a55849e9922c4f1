#pragma once

#include <array>
#include <span>
#include <vector>

#include "haarvest/detect.h"
#include "propose/integral/program.h"
#include "propose/integral/pyramid.h"
#include "propose/integral/routes.h"

namespace haarvest {

/// An accepted window.
struct Hit {
  int level = 0;
  int x = 0;  ///< Its corner on the level.
  int y = 0;
  /// Its mean margin over the thresholds at which a total ends, in units of spread_of.
  float strength = 0;
  bool operator==(const Hit&) const = default;
};

/// Rows of one level's window positions: the unit of parallel work.
struct Band {
  int level = 0;
  int first_row = 0;  ///< In steps from the level's first position.
  int rows = 0;
};

/// All window positions, in order, cut into bands of at most `most_rows`, up to kTileRows.
std::vector<Band> bands_of(const Pyramid& pyramid, int most_rows = kTileRows);

struct ScanResult {
  std::vector<Hit> hits;  ///< By band, then y, then x.
  ScanCounts counts;
};

/// The one scan, behind both detection and negative mining. Immutable.
class Scanner {
 public:
  /// A window is accepted if it passes any of the routes. With an empty route, every window that
  /// is not flat is. The scanner borrows the cascade. Scanners that will run together must all be
  /// given the greatest width and height of their windows.
  Scanner(const IntegralCascade& cascade, std::vector<Route> routes, Size largest_window = {});
  /// One for each cascade, made so.
  static std::vector<Scanner> to_run_together(
      std::span<const IntegralCascade* const> cascades,
      std::vector<Route> (*routes)(const IntegralCascade&) = routes_of);

  Size window() const { return cascade_.window; }

  /// Survivors and weak evaluations are counted only with `count_stages`, which costs a little.
  ScanResult scan(const Pyramid& pyramid, std::span<const Band> bands,
                  bool count_stages = false) const;

  /// What each scanner gives on the whole of its pyramid. A level that several pyramids have is
  /// resized and summed once.
  static std::vector<ScanResult> scan_together(std::span<const Scanner> scanners,
                                               std::span<const Pyramid> pyramids,
                                               bool count_stages = false);

 private:
  class BandScan;

  const IntegralCascade& cascade_;
  std::vector<Route> routes_;
  std::array<std::vector<Program>, 2> programs_;  ///< For each step, one per route.
};

}  // namespace haarvest
