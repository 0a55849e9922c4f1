#include "propose/channels/cascade.h"

#include <cmath>

#include "base/errors.h"
#include "channels/planes.h"

namespace haarvest::channels {
namespace {

FeatureShape shape_of(int value, bool first, Size cells, Size window) {
  constexpr std::array<std::array<std::uint8_t, 3>, kFirstOrientation + 1> kColours{
      {{255, 255, 255}, {90, 140, 255}, {255, 80, 80}, {90, 230, 90}, {255, 220, 60}}};
  const int index = value - 1;
  const auto channel = static_cast<int>(index / cells.area());
  const int column = index % cells.width;
  const int row = index / cells.width % cells.height;
  const bool stroke = channel >= kFirstOrientation;
  const Homography to_window =
      Homography::scale(stroke ? 0.17 : 0.5, stroke ? 0.7 : 0.5)
          .then(Homography::turn(stroke ? radians(30.0 * (channel - kFirstOrientation)) : 0))
          .then(Homography::shift(column + 0.5, row + 0.5))
          .then(Homography::scale(1.0 * window.width / cells.width,
                                  1.0 * window.height / cells.height));
  FeatureShape shape{.rgb = kColours[std::min(channel, kFirstOrientation)]};
  for (std::uint8_t& part : shape.rgb) part /= first ? 1 : 3;
  for (const Point corner : {Point{-1, -1}, {1, -1}, {1, 1}, {-1, 1}})
    shape.outline.push_back(to_window(corner));
  return shape;
}

}  // namespace

void validate(const ChannelCascade& cascade) {
  constexpr int kMostObjectCells = 64;
  for (const int side : {cascade.object.width, cascade.object.height})
    check_range("a side of object_cells", side, 1, kMostObjectCells);
  const int values = value_count(cascade.window());
  validate("sequence", cascade.sequence, 1, values, kMostSequenceTrees);
  validate("window_box_head", cascade.box_head, 4, values);
  if (cascade.sequence.empty() ||
      cascade.sequence.size() != kTreesPerCheckpoint * std::ssize(cascade.thresholds)) {
    fail("the sequence needs trees, and a threshold for each {} of them", kTreesPerCheckpoint);
  }
  for (const std::int8_t leaf : cascade.sequence.leaves)
    check_range("a leaf of the sequence", leaf, -kLargestSequenceLeaf, kLargestSequenceLeaf);
}

ChannelCascade stricter(ChannelCascade cascade, double spreads) {
  constexpr int kRamp = 8;  // Totals have hardly spread before so many checkpoints.
  const auto change = static_cast<int>(std::lround(spreads * 2 * kSequenceUnit));
  for (int i = 0; i < std::ssize(cascade.thresholds); ++i) {
    std::int16_t& threshold = cascade.thresholds[i];
    threshold = static_cast<std::int16_t>(
        std::clamp(threshold + change * std::min(i + 1, kRamp) / kRamp, INT16_MIN, INT16_MAX));
  }
  return cascade;
}

std::vector<FeatureTile> draw_tests(const ChannelCascade& cascade, int count, Size window) {
  std::vector<FeatureTile> tiles(count);
  for (int tree = 0; tree < count; ++tree) {
    for (const ValueTest& test : cascade.sequence.tests[tree]) {
      if (test.second != 0)
        tiles[tree].push_back(shape_of(test.second, false, cascade.window(), window));
      if (test.first != 0)
        tiles[tree].push_back(shape_of(test.first, true, cascade.window(), window));
    }
  }
  return tiles;
}

}  // namespace haarvest::channels
