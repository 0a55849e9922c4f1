#include "propose/channels/pyramid.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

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

/// The cells to search near a range's cues, in parts that share no window. There is no answer where
/// the cues do not apply, or save too little.
std::optional<std::vector<Rect>> cued_parts(const LevelRange& range, std::int64_t cell,
                                            Size cells) {
  // An object may be so many times its cue's size or as much smaller, and so much of itself away.
  constexpr double kSizeError = 1.6;
  constexpr double kPlaceError = 0.4;
  // A whole level is cheaper by the cell, and other ranges may share it.
  constexpr double kWorthwhile = 0.7;
  const double subpixels = static_cast<double>(cell) * kSubpixels / kGridUnit;
  const double side = size_of(range.cascade->object);
  if (range.cues == nullptr || !range.cues->sizes.holds(side * subpixels / kSubpixels))
    return std::nullopt;
  const Size window = range.cascade->window();
  const Rect starts{0, 0, cells.width - window.width + 1, cells.height - window.height + 1};
  const auto cost = [&](const Rect& part) {
    constexpr Size kOverhead{8, 2};  // Of part-filled vectors, and of the pixels round the cells.
    return std::int64_t{part.width + window.width + kOverhead.width} *
           (part.height + window.height + kOverhead.height);
  };
  const auto reach = static_cast<int>(std::lround(side * kPlaceError));
  const auto start_at = [&](int edge, int length, int window_side) {
    return static_cast<int>(std::lround((edge + length / 2.0) / subpixels - window_side / 2.0)) +
           kPadding - reach;
  };
  std::vector<Rect> parts;
  std::int64_t total = 0;
  for (const Rect& box : range.cues->boxes) {
    if (!SizeRange{side / kSizeError, side * kSizeError}.holds(size_of(box.size()) / subpixels))
      continue;
    Rect part =
        intersect({start_at(box.x, box.width, window.width),
                   start_at(box.y, box.height, window.height), 2 * reach + 1, 2 * reach + 1},
                  starts);
    if (part.empty()) continue;
    const auto joins = [&](const Rect& other) {
      return !intersect(part, other).empty() ||
             cost(enclosing(part, other)) <= cost(part) + cost(other);
    };
    for (auto other = parts.begin();
         (other = std::find_if(parts.begin(), parts.end(), joins)) != parts.end();) {
      part = enclosing(part, *other);
      total -= cost(*other);
      parts.erase(other);
    }
    parts.push_back(part);
    total += cost(part);
    if (static_cast<double>(total) > kWorthwhile * static_cast<double>(cost(starts)))
      return std::nullopt;
  }
  for (Rect& part : parts)
    part = {part.x, part.y, part.width + window.width - 1, part.height + window.height - 1};
  return parts;
}

/// Divides some cells of a level into bands. `whole` gives the level, the ranges that scan them and
/// their grid.
void add_bands(const LevelBand& whole, std::span<const LevelRange> ranges,
               std::vector<LevelBand>& bands) {
  const Size cells = whole.grid.cells;
  int tallest = 0;
  int rows = 0;
  for (const std::size_t i : whole.ranges) {
    tallest = std::max(tallest, ranges[i].cascade->window().height);
    rows = std::max(rows, cells.height - ranges[i].cascade->window().height + 1);
  }
  const int most_rows = std::max(kBandCells / cells.width, kLeastBandRows);
  const int count = (rows + most_rows - 1) / most_rows;
  for (int i = 0; i < count; ++i) {
    const int top = rows * i / count;
    LevelBand& band = bands.emplace_back(whole);
    band.window_rows = rows * (i + 1) / count - top;
    band.grid.y += top * band.grid.cell_height;
    band.grid.cells.height = std::min(band.window_rows + tallest - 1, cells.height - top);
  }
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
  return {subpixels_of(grid.x + (position % grid.cells.width + kContext) * grid.cell_width),
          subpixels_of(grid.y + (position / grid.cells.width + kContext) * grid.cell_height),
          subpixels_of(proposer.object.width * grid.cell_width),
          subpixels_of(proposer.object.height * grid.cell_height)};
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
    const auto add = [&](const Rect& part, std::vector<std::size_t> scanners) {
      const Grid grid{(part.x - kPadding) * cell, (part.y - kPadding) * cell, cell, cell,
                      part.size()};
      add_bands({level, grid, 0, std::move(scanners)}, ranges, bands);
    };
    std::vector<std::size_t> everywhere;
    for (std::size_t i = 0; i < ranges.size(); ++i) {
      const LevelRange& range = ranges[i];
      const Size window = range.cascade->window();
      if (level < range.first || level > range.last || window.width > cells.width ||
          window.height > cells.height)
        continue;
      if (const auto parts = cued_parts(range, cell, cells)) {
        for (const Rect& part : *parts) add(part, {i});
      } else {
        everywhere.push_back(i);
      }
    }
    add({0, 0, cells.width, cells.height}, std::move(everywhere));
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
