#include "channels/feature_pool.h"

#include <algorithm>

#include "channels/cut.h"

namespace haarvest::channels {
namespace {

// The kinds of feature, as running shares of the draws. One that does not suit the cell gives way
// to the next; after the last come pairs that lie far apart.
constexpr double kSingle = 0.15;
constexpr double kTwoColours = 0.25;
constexpr double kTwoOrientations = 0.35;
constexpr double kSurround = 0.5;
constexpr double kNear = 0.85;
constexpr int kNearReach = 4;
constexpr double kShapeShare = 0.005;

/// From -reach to reach, with the nearer ones likelier.
int draw_step(int reach, Random& random) {
  return random.below(reach + 1) - random.below(reach + 1);
}

}  // namespace

ChannelFeaturePool ChannelFeaturePool::of_window(Size window, bool colour) {
  ChannelFeaturePool pool;
  pool.grids_ = {{1, window}};
  pool.value_count_ = channels::value_count(window);
  pool.colour_ = colour;
  return pool;
}

ChannelFeaturePool ChannelFeaturePool::of_cut(bool colour) {
  constexpr std::array<double, kCutGrids> kShares{0.3, 0.35, 0.25, 1};  // The last has the rest.
  ChannelFeaturePool pool;
  for (int grid = 0, first = 1; grid < kCutGrids; ++grid) {
    pool.grids_.push_back({first, cut_grid_size(grid), kShares[grid]});
    first += channels::value_count(cut_grid_size(grid)) - 1;
  }
  pool.value_count_ = cut_value_count();
  pool.colour_ = colour;
  pool.has_shape_ = true;
  return pool;
}

int ChannelFeaturePool::number_of(const Cell& cell) const {
  const auto& [first, size, share] = grids_[cell.grid];
  return first +
         (cell.channel * size.height + std::clamp(cell.y, 0, size.height - 1)) * size.width +
         std::clamp(cell.x, 0, size.width - 1);
}

int ChannelFeaturePool::moved(int value, int across, int down) const {
  for (int grid = 0; grid < std::ssize(grids_); ++grid) {
    const auto& [first, size, share] = grids_[grid];
    const int index = value - first;
    if (index < 0 || index >= kChannels * size.area()) continue;
    return number_of({grid, static_cast<int>(index / size.area()), index % size.width + across,
                      index / size.width % size.height + down});
  }
  return value;
}

int ChannelFeaturePool::draw_channel(Random& random) const {
  // Brightness and magnitude come up twice as often as each of the others.
  const int pick = random.below(kChannels + 2);
  if (pick >= kChannels) return pick == kChannels ? kLuma : kMagnitude;
  return !colour_ && (pick == kBlue || pick == kRed) ? draw_channel(random) : pick;
}

FeatureId ChannelFeaturePool::draw(Random& random) const {
  if (has_shape_ && random.chance(kShapeShare)) return feature_of(value_count_ - 1, 0);
  Cell cell;
  double pick = random.unit();
  while (cell.grid + 1 < std::ssize(grids_) && pick >= grids_[cell.grid].share)
    pick -= grids_[cell.grid++].share;
  const Size size = grids_[cell.grid].size;
  // The mean of two draws favours the middle, where the object is.
  const auto place = [&](int side) {
    return random.chance(0.5) ? random.below(side)
                              : static_cast<int>((random.unit() + random.unit()) / 2 * side);
  };
  cell = {cell.grid, draw_channel(random), place(size.width), place(size.height)};

  Cell other = cell;
  const double kind = random.unit();
  if (kind < kSingle) return feature_of(number_of(cell), 0);
  if (kind < kTwoOrientations && cell.channel >= kFirstOrientation) {
    other.channel = kFirstOrientation + random.below(kOrientations);
  } else if (kind < kTwoColours && (cell.channel == kBlue || cell.channel == kRed)) {
    other.channel = kBlue + kRed - cell.channel;
  } else if (kind < kSurround && cell.grid + 1 < std::ssize(grids_)) {
    // A cell against its surroundings.
    const int coarser = 1 + random.below(static_cast<int>(grids_.size()) - 1 - cell.grid);
    other = {cell.grid + coarser, cell.channel, cell.x >> coarser, cell.y >> coarser};
  } else {
    const int reach = kind < kNear ? kNearReach : std::max(size.width, size.height) * 3 / 4;
    other.x += draw_step(reach, random);
    other.y += draw_step(reach, random);
  }
  return feature_of(number_of(cell), number_of(other) == number_of(cell) ? 0 : number_of(other));
}

FeatureId ChannelFeaturePool::vary(FeatureId feature, Random& random) const {
  const int across = random.below(3) - 1;
  const int down = random.below(3) - 1;
  const int still = random.below(3);
  const int first = still == 0 ? first_value(feature) : moved(first_value(feature), across, down);
  const int second =
      still == 1 ? second_value(feature) : moved(second_value(feature), across, down);
  return feature_of(first, second == first ? 0 : second);
}

}  // namespace haarvest::channels
