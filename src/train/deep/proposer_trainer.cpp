#include "train/deep/proposer_trainer.h"

#include <algorithm>
#include <cmath>

#include "base/parallel.h"
#include "train/deep/head_trainer.h"
#include "train/deep/views.h"

namespace haarvest::deep {
namespace {

constexpr DescentSettings kViewDescent{.rate = 0.011F, .parts = 4, .dropout = 0.1};
constexpr float kFirstLogOdds = -4.5F;
/// An object's cells lie within a Gaussian of this share of its sides, or of a cell if that is
/// more.
constexpr double kSpread = 1.0 / 6;
constexpr double kLeastSpread = 0.4;
constexpr double kLeastNearness = 0.1;
constexpr float kBoxWeight = 2;
/// Under these log odds, a negative's gradient is too small to matter.
constexpr float kNegligible = -5.5F;

/// What a cell is to learn, if that is not just that it shows nothing.
struct CellTarget {
  int output = 0;
  int cell = 0;
  int class_index = -1;          ///< -1: it learns nothing.
  float nearness = 0;            ///< To the object's centre, from 0 to 1.
  float share = 0;               ///< Of the object's box loss.
  std::array<float, 4> edges{};  ///< In cells, from its centre.
};

struct ViewTargets {
  std::vector<CellTarget> cells;  ///< In order.
  bool gives_negatives = true;
};

/// Calls `visit` with each cell of a level whose centre is within `reach` of the box's, and its
/// distances from that in pixels.
template <typename Visit>
void for_each_cell_near(const ExactBox& box, Point reach, Size cells, int stride,
                        const Visit& visit) {
  const Point centre{box.x + box.width / 2, box.y + box.height / 2};
  const auto first = [&](double at) {
    return std::max(static_cast<int>(std::ceil(at / stride - 0.5)), 0);
  };
  for (int y = first(centre.y - reach.y); y < std::min(first(centre.y + reach.y), cells.height);
       ++y) {
    for (int x = first(centre.x - reach.x); x < std::min(first(centre.x + reach.x), cells.width);
         ++x)
      visit(y * cells.width + x,
            Point{(x + 0.5) * stride - centre.x, (y + 0.5) * stride - centre.y});
  }
}

/// The cells near an object's centre, on the levels that suit its size.
std::vector<CellTarget> cells_of(const ViewObject& object, const Levels& levels,
                                 const ProposerPlan& plan) {
  const ExactBox& box = object.box;
  const double own_level =
      std::clamp(std::log2(std::sqrt(box.width * box.height) / kUsualBoxCells / stride_of(0)),
                 1.0 * plan.first_level, plan.levels - 1.0);
  std::vector<CellTarget> cells;
  float nearest = 0;
  for (int level = plan.first_level; level < plan.levels; ++level) {
    const double suits = std::min(1.5 * (1 - std::abs(level - own_level)), 1.0);
    if (suits <= 0) continue;
    const int stride = stride_of(level);
    const Point spread{std::max(kSpread * box.width, kLeastSpread * stride),
                       std::max(kSpread * box.height, kLeastSpread * stride)};
    for_each_cell_near(
        box, {3 * spread.x, 3 * spread.y}, levels[level].size, stride, [&](int cell, Point off) {
          const auto nearness = static_cast<float>(
              suits *
              std::exp(-(std::pow(off.x / spread.x, 2) + std::pow(off.y / spread.y, 2)) / 2));
          const auto edge = [&](double from, double side) {
            return static_cast<float>((side / 2 - from) / stride);
          };
          cells.push_back({level - plan.first_level,
                           cell,
                           object.class_index,
                           nearness,
                           0,
                           {edge(off.x, -box.width), edge(off.y, -box.height),
                            edge(off.x, box.width), edge(off.y, box.height)}});
          nearest = std::max(nearest, nearness);
        });
  }
  std::erase_if(cells,
                [&](const CellTarget& cell) { return cell.nearness < kLeastNearness * nearest; });
  float total = 0;
  for (const CellTarget& cell : cells) total += cell.nearness;
  for (CellTarget& cell : cells) {
    cell.share = cell.nearness / total;
    cell.nearness /= nearest;
  }
  return cells;
}

ViewTargets targets_of(const ViewLabels& labels, const Levels& levels, const ProposerPlan& plan) {
  std::vector<CellTarget> cells;
  for (const ViewObject& object : labels.objects)
    std::ranges::copy(cells_of(object, levels, plan), std::back_inserter(cells));
  for (const ExactBox& box : labels.ignored) {
    for (int level = plan.first_level; level < plan.levels; ++level) {
      for_each_cell_near(
          box, {box.width / 2, box.height / 2}, levels[level].size, stride_of(level),
          [&](int cell, Point) { cells.push_back({level - plan.first_level, cell}); });
    }
  }
  // A cell belongs to the object whose centre it is nearest to.
  const auto place = [](const CellTarget& target) { return std::pair(target.output, target.cell); };
  std::ranges::stable_sort(cells, {}, [&](const CellTarget& target) {
    return std::pair(place(target), -target.nearness);
  });
  cells.erase(std::unique(cells.begin(), cells.end(),
                          [&](const auto& a, const auto& b) { return place(a) == place(b); }),
              cells.end());
  return {std::move(cells), labels.gives_negatives};
}

/// Writes the gradient of 1 less the generalised overlap (Rezatofighi and others, 2019), and
/// returns the intersection over union.
float box_gradient(const float* outputs, const CellTarget& target, float weight, float* gradient) {
  std::array<float, 2> side{};
  std::array<float, 2> common{};
  std::array<float, 2> hull{};
  std::array<float, 4> edges{};
  for (int axis = 0; axis < 2; ++axis) {
    constexpr auto kLimit = static_cast<float>(kGreatestLogSide);
    side[axis] = static_cast<float>(kUsualBoxCells) *
                 std::exp(std::clamp(outputs[axis + 2], -kLimit, kLimit));
    const float low = edges[axis] =
        static_cast<float>(kShiftCells) * outputs[axis] - side[axis] / 2;
    const float high = edges[axis + 2] = low + side[axis];
    common[axis] =
        std::max(std::min(high, target.edges[axis + 2]) - std::max(low, target.edges[axis]), 0.0F);
    hull[axis] = std::max(high, target.edges[axis + 2]) - std::min(low, target.edges[axis]);
  }
  const float shared = common[0] * common[1];
  const float either = side[0] * side[1] - shared +
                       (target.edges[2] - target.edges[0]) * (target.edges[3] - target.edges[1]);
  const float bounds = hull[0] * hull[1];
  const float by_either = shared / (either * either) - 1 / bounds;
  for (int axis = 0; axis < 2; ++axis) {
    // Of moving an edge outwards.
    const auto slope = [&](bool is_inside) {
      const float more_shared = is_inside && shared > 0 ? common[1 - axis] : 0;
      return by_either * (side[1 - axis] - more_shared) - more_shared / either +
             (is_inside ? 0 : hull[1 - axis] * either / (bounds * bounds));
    };
    const float low = slope(edges[axis] > target.edges[axis]);
    const float high = slope(edges[axis + 2] < target.edges[axis + 2]);
    gradient[axis] = weight * static_cast<float>(kShiftCells) * (high - low);
    gradient[axis + 2] = weight * side[axis] / 2 * (high + low);
  }
  return shared / either;
}

/// Of the quality focal loss (Li and others, 2020): the cross entropy times the squared error.
float focal_gradient(float log_odds, float target) {
  if (target == 0 && log_odds < kNegligible) return 0;
  log_odds = std::clamp(log_odds, -15.0F, 15.0F);
  const float odds = std::exp(log_odds);
  const float chance = odds / (1 + odds);
  const float error = chance - target;
  const float entropy = std::log(1 + odds) - target * log_odds;
  return error * (error * error + 2 * entropy * chance * (1 - chance));
}

void write_gradient(const ViewTargets& targets, int classes, std::span<const OutputView> outputs) {
  auto target = targets.cells.begin();
  for (int output = 0; output < std::ssize(outputs); ++output) {
    auto [size, channels, values, gradient] = outputs[output];
    for (int cell = 0; cell < size.area(); ++cell, values += channels, gradient += channels) {
      int class_index = -1;
      float quality = 0;
      if (target != targets.cells.end() && target->output == output && target->cell == cell) {
        const CellTarget& own = *target++;
        if (own.class_index < 0) continue;
        class_index = own.class_index;
        quality =
            std::sqrt(own.nearness) * box_gradient(values, own, kBoxWeight * own.share, gradient);
      } else if (!targets.gives_negatives) {
        continue;
      }
      for (int c = 0; c < classes; ++c)
        gradient[kBoxOutputs + c] =
            focal_gradient(values[kBoxOutputs + c], c == class_index ? quality : 0);
    }
  }
}

}  // namespace

DeepProposer train_proposer(const channels::BranchData& data, const Network& backbone,
                            const ProposerPlan& plan, Random random, channels::StepTimer& timer) {
  const int classes = data.corpus().class_count();
  HeadTrainer trainer(proposer_architecture(classes, plan.first_level, plan.levels), kViewDescent,
                      random.fork(0));
  trainer.set_biases(kBoxOutputs, kFirstLogOdds);
  timer.begin_part(1);
  std::vector<ViewTargets> targets(plan.recipe.samples);
  const auto draw = [&](int phase, std::vector<Levels>& samples) {
    const Random own = random.fork(1).fork(phase);
    const std::vector<ViewPlace> places = draw_view_places(data, targets.size(), own.fork(0));
    samples.resize(places.size());
    timer.for_each_run(
        places.size(), 8, "viewing pictures", [&](std::size_t begin, std::size_t end) {
          thread_local channels::CellPixels pixels;
          channels::PictureCursor cursor;
          for (std::size_t i = begin; i < end; ++i) {
            const ViewLabels labels =
                render_view(data, cursor.at(data.corpus(), places[i].picture), places[i],
                            plan.picture_size, own.fork(1).fork(i), pixels);
            samples[i] = Levels(plan.levels);
            compute_levels(backbone, pixels, samples[i]);
            std::fill_n(samples[i].begin(), plan.first_level, Map());
            targets[i] = targets_of(labels, samples[i], plan);
          }
        });
  };
  const auto loss = [&](std::size_t sample, std::span<const OutputView> outputs) {
    write_gradient(targets[sample], classes, outputs);
  };
  return {plan.picture_size, plan.sizes, trainer.train(plan.recipe, draw, loss, timer)};
}

}  // namespace haarvest::deep
