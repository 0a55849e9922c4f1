#include "track/scene_cut.h"

#include <cmath>
#include <numeric>

namespace haarvest {

Layout::Layout(GrayView frame) {
  constexpr int kSamples = 8;  // On each side of a cell.
  constexpr int kGrid = kSide * kSamples;
  for (int y = 0; y < kGrid; ++y) {
    const std::uint8_t* row = frame.row((2 * y + 1) * frame.height / (2 * kGrid));
    for (int x = 0; x < kGrid; ++x) {
      const int gray = row[(2 * x + 1) * frame.width / (2 * kGrid)];
      const int cell = y / kSamples * kSide + x / kSamples;
      cells_[cell] += gray;
    }
  }
  const double mean = std::accumulate(cells_.begin(), cells_.end(), 0.0) / (kSide * kSide);
  for (double& cell : cells_) cell = (cell - mean) / (kSamples * kSamples);
}

bool Layout::is_unlike(const Layout& other) const {
  constexpr double kLeastVariance = 25;
  constexpr double kLeastCorrelation = 0.6;
  const auto covariance = [](const Layout& a, const Layout& b) {
    return std::inner_product(a.cells_.begin(), a.cells_.end(), b.cells_.begin(), 0.0) /
           (kSide * kSide);
  };
  const double own = covariance(*this, *this);
  const double others = covariance(other, other);
  return std::min(own, others) > kLeastVariance &&
         covariance(*this, other) < kLeastCorrelation * std::sqrt(own * others);
}

}  // namespace haarvest
