#include "propose/integral/lbp/source.h"

#include "propose/integral/lbp/table_kernel.h"

namespace haarvest {

std::vector<FeatureId> LbpSource::candidates(const Round& round) const {
  // One in fourteen of a 24x24 window's features. The local search reaches those between them.
  constexpr std::size_t kCandidates = 600;
  Random random(round.seed);
  return with_random({}, kCandidates, random);
}

void read_lbp(const WindowTable& table, const Geometry& feature, std::span<float> values,
              std::size_t first) {
  const Rect& cell = feature.rects[0].rect;
  std::array<const std::uint32_t*, 16> rows{};
  for (int i = 0; i < 16; ++i) {
    const Corner corner{cell.x + i % 4 * cell.width, cell.y + i / 4 * cell.height};
    rows[i] = table.row(WindowSums::index_of(corner, false, table.window())) + first;
  }
  lbp_rows(rows, values);
}

}  // namespace haarvest
