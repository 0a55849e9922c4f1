#include "train/channels/examples.h"

#include <algorithm>
#include <cmath>

#include "image/subpixels.h"
#include "image/turned_box.h"
#include "refine/tree_heads.h"

namespace haarvest::channels {
namespace {

constexpr int kAttempts = 8;
/// Misses are thrown so far off their object, and must overlap every object by less than this.
constexpr double kMissSpread = 0.35;
constexpr double kMissOverlap = 0.42;

Rect within(const Rect& box, Size picture) {
  return intersect(box, to_subpixels({0, 0, picture.width, picture.height}));
}

/// The box that errs from `turned_truth` as the example's does from its object, once turned.
Rect turned_box(const Turn& turn, const Rect& box, const Rect& truth, const Rect& turned_truth) {
  constexpr int kUnit = 4096;
  const auto error = change_between(turn.of(truth, plain_outline()), turn.of(box, plain_outline()));
  BoxChange change{};
  std::transform(error.begin(), error.end(), change.begin(),
                 [](float share) { return static_cast<int>(share * kUnit); });
  return changed(turned_truth, change, kUnit);
}

}  // namespace

Rect misplaced(const Rect& box, double spread, Size picture, Random& random) {
  constexpr double kShiftShare = 0.7;
  const double size = std::exp(spread * random.bell());
  const auto side = [&](int length) {
    return std::max(static_cast<int>(length * size * std::exp(spread * random.bell())), kSubpixels);
  };
  const auto shift = [&](int length) { return kShiftShare * spread * length * random.bell(); };
  const Point centre{centre_of(box).x + shift(box.width), centre_of(box).y + shift(box.height)};
  return within(box_round(centre, {side(box.width), side(box.height)}), picture);
}

std::vector<Example> draw_on_objects(const BranchData& data, std::size_t count, double spread,
                                     double least_overlap, Random random) {
  std::vector<Example> examples;
  for (const Instance* object : data.draw_instances(false, count, random.fork(0))) {
    Example& example = examples.emplace_back(Example{object->picture, object->box, object});
    for (int attempt = 0; attempt < kAttempts; ++attempt) {
      const Rect box = misplaced(object->box, spread * random.between(0.2, 1.5),
                                 data.corpus()[object->picture].size, random);
      const auto [nearest, shared] = data.nearest(object->picture, box);
      if (nearest != object || shared < least_overlap) continue;
      example.box = box;
      break;
    }
  }
  return examples;
}

std::vector<Example> draw_misses(const BranchData& data, std::size_t count, Random random) {
  const std::vector<std::size_t> pictures = data.corpus().side(false);
  std::vector<Example> examples;
  for (const Instance* object : data.draw_instances(false, count, random.fork(0))) {
    const bool anywhere = random.chance(0.5);
    const std::size_t picture =
        anywhere ? pictures[random.below(pictures.size())] : object->picture;
    const Size size = data.corpus()[picture].size;
    for (int attempt = 0; attempt < kAttempts; ++attempt) {
      const Point centre = anywhere ? Point{random.unit() * size.width * kSubpixels,
                                            random.unit() * size.height * kSubpixels}
                                    : centre_of(object->box);
      const Rect box = misplaced(box_round(centre, object->box.size()), kMissSpread, size, random);
      if (std::min(box.width, box.height) < 2 * kSubpixels ||
          data.nearest(picture, box).second >= kMissOverlap ||
          !data.may_be_background(picture, box)) {
        continue;
      }
      examples.push_back({picture, box});
      break;
    }
  }
  return examples;
}

void sort_by_picture(std::vector<Example>& examples) {
  std::ranges::stable_sort(examples, {}, &Example::picture);
}

RenderedCut render_cut(const BranchData& data, const Octaves& picture, const Example& example,
                       const std::function<Grid(const Rect&)>& grid_round, double keeping_boxes,
                       Random random, CellPixels& pixels) {
  const Rect& truth = example.object != nullptr ? example.object->box : example.box;
  const Turn turn =
      draw_turn(centre_of(truth), data.augmentation(), random.chance(keeping_boxes), random);
  const Rect turned_truth =
      turn.of(truth, example.object != nullptr ? example.object->shape() : plain_outline());
  const Rect box = turned_box(turn, example.box, truth, turned_truth);
  render(picture, turn, grid_round(box), data.augmentation().light, random, pixels);
  return {box.size(), change_between(box, turned_truth)};
}

std::vector<float> cut_examples(const BranchData& data, std::vector<Example>& examples,
                                double keeping_boxes, Random random, StepTimer& timer,
                                SampleTable& table) {
  sort_by_picture(examples);
  std::vector<float> changes(4 * examples.size());
  const auto cut_one = [&, cursor = PictureCursor()](std::size_t i,
                                                     std::span<std::int8_t> values) mutable {
    thread_local CellPixels pixels;
    thread_local CutSampler sampler;
    const auto [box, change] =
        render_cut(data, cursor.at(data.corpus(), examples[i].picture), examples[i], grid_round,
                   keeping_boxes, random.fork(i), pixels);
    std::ranges::copy(sampler.values_of(pixels, box), values.begin());
    std::ranges::copy(change, &changes[4 * i]);
  };
  constexpr std::size_t kBetweenTicks = 2048;
  table.reset(cut_value_count(), examples.size());
  for (std::size_t begin = 0; begin < examples.size(); begin += kBetweenTicks) {
    timer.tick("cutting samples");
    table.fill(begin, std::min(begin + kBetweenTicks, examples.size()), cut_one);
  }
  return changes;
}

}  // namespace haarvest::channels
