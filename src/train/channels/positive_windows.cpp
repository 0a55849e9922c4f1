#include "train/channels/positive_windows.h"

#include <cmath>

#include "base/parallel.h"
#include "image/subpixels.h"
#include "image/turned_box.h"
#include "propose/channels/pyramid.h"

namespace haarvest::channels {
namespace {

/// Of widely turning objects, the share that is turned by quarters alone.
constexpr double kSquarelyTurned = 0.3;

PositiveWindow window_on(const Instance& object, const Octaves& picture, const Branch& branch,
                         const Augmentation& augmentation, Misplacement off, Random random) {
  const ChannelCascade& proposer = branch.channel_cascade();
  const bool keep_box = !augmentation.is_nearly_upright() && random.chance(kSquarelyTurned);
  const Turn turn = draw_turn(centre_of(object.box), augmentation, keep_box, random);
  const Rect truth = turn.of(object.box, object.shape());
  const double fitting = kUnitsPerSubpixel * std::sqrt(static_cast<double>(truth.area()) /
                                                       static_cast<double>(proposer.object.area()));
  // An object under the lowest level is seen small in its window.
  const double lowest =
      static_cast<double>(cell_size_at(levels_of(proposer, branch.sizes.value()).first)) *
      std::exp2(-0.5 / kLevelsPerOctave);
  const double cell =
      std::max(fitting, lowest) * std::exp2(random.within(off.levels) / kLevelsPerOctave);
  const Size window = proposer.window();
  const auto start = [&](double centre, int cells) {
    return std::llround(centre * kUnitsPerSubpixel +
                        (random.within(off.cells) - cells / 2.0) * cell);
  };
  const Point centre = centre_of(truth);
  const LevelBand band{.grid = {start(centre.x, window.width), start(centre.y, window.height),
                                std::llround(cell), std::llround(cell), window}};

  thread_local CellPixels pixels;
  thread_local ChannelPlanes planes;
  render(picture, turn, band.grid, augmentation.light, random, pixels);
  compute_channels(pixels, planes);
  PositiveWindow result{std::vector<std::int8_t>(value_count(window)),
                        change_between(band.box_of(proposer, 0), truth)};
  planes.copy_window(0, window, result.values);
  return result;
}

}  // namespace

std::vector<PositiveWindow> draw_positive_windows(const BranchData& data, const Branch& branch,
                                                  bool held_out, std::size_t count,
                                                  Misplacement off, Random random) {
  const std::vector<const Instance*> objects = data.draw_instances(held_out, count, random);
  Augmentation augmentation = data.augmentation();
  if (held_out) augmentation.light = 0;
  std::vector<PositiveWindow> windows(count);
  parallel_chunks(count, 64, [&](std::size_t begin, std::size_t end) {
    PictureCursor cursor;
    for (std::size_t i = begin; i < end; ++i) {
      const Octaves& picture = cursor.at(data.corpus(), objects[i]->picture);
      windows[i] = window_on(*objects[i], picture, branch, augmentation, off, random.fork(i));
    }
  });
  return windows;
}

}  // namespace haarvest::channels
