#include "track/scene_cut.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

namespace haarvest {

bool CutWatch::is_cut(GrayView frame) {
  const Layout layout = layout_of(frame);
  const bool is_steady = has_last_ && !are_unrelated(layout, last_);
  last_ = layout;
  has_last_ = true;
  return std::exchange(was_steady_, is_steady) && !is_steady;
}

CutWatch::Layout CutWatch::layout_of(GrayView frame) {
  constexpr int kSamples = 8;  // On each side of a cell.
  constexpr int kSampleGrid = kSide * kSamples;
  std::array<int, kSampleGrid> columns{};
  for (int x = 0; x < kSampleGrid; ++x) columns[x] = (2 * x + 1) * frame.width / (2 * kSampleGrid);
  Layout cells{};
  for (int y = 0; y < kSampleGrid; ++y) {
    const std::uint8_t* row = frame.row((2 * y + 1) * frame.height / (2 * kSampleGrid));
    for (int cell = 0; cell < kSide; ++cell) {
      int sum = 0;
      for (int x = 0; x < kSamples; ++x) sum += row[columns[cell * kSamples + x]];
      cells[y / kSamples * kSide + cell] += sum / double{kSamples * kSamples};
    }
  }
  return cells;
}

bool CutWatch::are_unrelated(const Layout& a, const Layout& b) {
  constexpr double kLeastVariance = 25;
  constexpr double kLeastCorrelation = 0.6;
  constexpr double kSameGray = 2;
  constexpr int kMostSameCells = kSide * kSide / 3;  // More stay if something large drives in.
  const auto mean = [](const Layout& cells) {
    return std::accumulate(cells.begin(), cells.end(), 0.0) / (kSide * kSide);
  };
  const auto covariance = [&](const Layout& x, const Layout& y) {
    return std::inner_product(x.begin(), x.end(), y.begin(), 0.0) / (kSide * kSide) -
           mean(x) * mean(y);
  };
  const int same_cells =
      std::inner_product(a.begin(), a.end(), b.begin(), 0, std::plus(),
                         [](double x, double y) { return std::abs(x - y) < kSameGray ? 1 : 0; });
  const double own = covariance(a, a);
  const double others = covariance(b, b);
  return same_cells <= kMostSameCells && std::min(own, others) > kLeastVariance &&
         covariance(a, b) < kLeastCorrelation * std::sqrt(own * others);
}

}  // namespace haarvest
