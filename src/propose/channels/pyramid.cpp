#include "propose/channels/pyramid.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "image/subpixels.h"

namespace haarvest::channels {
namespace {

/// A band's channels and pixels then stay in a second-level cache of a megabyte.
constexpr int kBandCells = 40'000;
/// In a very wide picture, so that the overlap of bands stays a small part of the work.
constexpr int kLeastBandRows = 48;

int cells_over(int pixels, std::int64_t cell) {
  return static_cast<int>(rounded_quotient(pixels * kGridUnit, cell)) + 2 * kPadding;
}

}  // namespace

std::int64_t cell_size_at(int level) {
  constexpr std::array<std::int64_t, kLevelsPerOctave> kLowestOctave{32768, 38968, 46341, 55109};
  const int steps = level - kLowestLevel;
  // Even, so that a cell's two luma samples fall in the same places wherever a band starts.
  return (kLowestOctave[steps % kLevelsPerOctave] << (steps / kLevelsPerOctave)) / 2 * 2;
}

LevelRange levels_of(const ChannelCascade& cascade, SizeRange sizes) {
  constexpr double kHighestLevel = 20 * kLevelsPerOctave;  // No picture has two million on a side.
  const auto nearest_to = [&](double size) {
    const double level = kLevelsPerOctave * std::log2(size / size_of(cascade.object) / 2);
    return static_cast<int>(std::lround(std::clamp<double>(level, kLowestLevel, kHighestLevel)));
  };
  if (sizes.empty()) return {&cascade, INT32_MAX, INT32_MIN};
  return {&cascade, nearest_to(sizes.least), nearest_to(sizes.greatest)};
}

Rect LevelBand::box_of(const ChannelCascade& proposer, int position) const {
  const auto subpixels = [](std::int64_t units) {
    return static_cast<int>(rounded_quotient(units, kGridUnit / kSubpixels));
  };
  return {subpixels(grid.x + (position % grid.cells.width + kContext) * grid.cell_width),
          subpixels(grid.y + (position / grid.cells.width + kContext) * grid.cell_height),
          subpixels(proposer.object.width * grid.cell_width),
          subpixels(proposer.object.height * grid.cell_height)};
}

std::vector<LevelBand> plan_bands(Size picture, std::span<const LevelRange> ranges, double zoom) {
  std::vector<LevelBand> bands;
  int first = INT32_MAX;
  int last = INT32_MIN;
  for (const LevelRange& range : ranges) {
    first = std::min(first, range.first);
    last = std::max(last, range.last);
  }
  for (int level = first; level <= last; ++level) {
    const auto cell = static_cast<std::int64_t>(static_cast<double>(cell_size_at(level)) * zoom);
    if (cell > 2 * kGridUnit * std::min(picture.width, picture.height)) break;
    const Size cells{cells_over(picture.width, cell), cells_over(picture.height, cell)};
    int tallest = 0;
    int rows = 0;
    for (const LevelRange& range : ranges) {
      const Size window = range.cascade->window();
      if (!LevelBand{level}.is_for(range) || window.width > cells.width) continue;
      tallest = std::max(tallest, window.height);
      rows = std::max(rows, cells.height - window.height + 1);
    }
    const int most_rows = std::max(kBandCells / cells.width, kLeastBandRows);
    const int count = (rows + most_rows - 1) / most_rows;
    for (int i = 0; i < count; ++i) {
      const int top = rows * i / count;
      const int window_rows = rows * (i + 1) / count - top;
      const Size size{cells.width, std::min(window_rows + tallest - 1, cells.height - top)};
      bands.push_back(
          {level, {-kPadding * cell, (top - kPadding) * cell, cell, cell, size}, window_rows});
    }
  }
  return bands;
}

void BandScanner::compute(const Octaves& picture, const LevelBand& band) {
  window_rows_ = band.window_rows;
  sample_grid(picture, band.grid, pixels_);
  compute_channels(pixels_, planes_);
}

std::span<const WindowHit> BandScanner::scan(const ChannelCascade& proposer) {
  const Size cells = planes_.cells();
  const Size window = proposer.window();
  const int columns = cells.width - window.width + 1;
  const int rows = std::min(window_rows_, cells.height - window.height + 1);
  hits_.clear();
  windows = trees_run = 0;
  if (columns <= 0 || rows <= 0) return {};
  planes_.value_offsets(window, offsets_);
  // Rows run on into each other, so that vectors are full in narrow planes too. The windows that
  // wrap round are dropped afterwards.
  windows = static_cast<std::uint64_t>(rows) * columns;
  trees_run = scan_windows(proposer, values_of(0), (rows - 1) * cells.width + columns, hits_);
  std::erase_if(hits_, [&](const WindowHit& hit) { return hit.position % cells.width >= columns; });
  return hits_;
}

}  // namespace haarvest::channels
