#include "refine/deep_refiner.h"

#include <utility>

#include "base/reproducible_math.h"
#include "image/subpixels.h"
#include "refine/tree_heads.h"

namespace haarvest::deep {
namespace {

/// The share of a cut's side that the box covers.
constexpr int kBoxPercent = 72;

/// e to the power of minus so many parts of a map's unit.
double falloff(int distance) {
  static const std::vector<double> table = [] {
    std::vector<double> values(std::size_t{16} * kMapUnit);
    for (int i = 0; i < std::ssize(values); ++i) values[i] = reproducible_exp(-1.0 * i / kMapUnit);
    return values;
  }();
  return table[std::min<std::size_t>(distance, table.size() - 1)];
}

/// The move of an edge, as a share of the box.
double vote_on(const Map& votes, int edge, const std::vector<EdgeVoter>& voters) {
  const auto logit = [&](const EdgeVoter& voter) {
    return votes.cell(voter.cell)[edge] + static_cast<int>(voter.prior * kMapUnit);
  };
  int best = INT32_MIN;
  for (const EdgeVoter& voter : voters) best = std::max(best, logit(voter));
  double weights = 0;
  double sum = 0;
  for (const EdgeVoter& voter : voters) {
    const double weight = falloff(best - logit(voter));
    weights += weight;
    sum += weight * (voter.offset + kVoteScale * votes.cell(voter.cell)[4 + edge] / kMapUnit);
  }
  return sum / weights;
}

}  // namespace

channels::Grid grid_round(const Rect& box, int cut_cells) {
  using channels::kUnitsPerSubpixel;
  const std::int64_t width = box.width * kUnitsPerSubpixel * 100 / kBoxPercent / cut_cells;
  const std::int64_t height = box.height * kUnitsPerSubpixel * 100 / kBoxPercent / cut_cells;
  return {box.x * kUnitsPerSubpixel + (box.width * kUnitsPerSubpixel - width * cut_cells) / 2,
          box.y * kUnitsPerSubpixel + (box.height * kUnitsPerSubpixel - height * cut_cells) / 2,
          width,
          height,
          {cut_cells, cut_cells}};
}

Architecture refiner_architecture(int classes, int cut_cells) {
  constexpr int kFineWidth = 32;
  constexpr int kCoarseWidth = 64;
  constexpr int kSummaryWidth = 96;
  Architecture net{{kLevelChannels.begin(), kLevelChannels.begin() + kRefinerLevels}};
  const int coarse =
      net.residual(net.residual(net.pointwise(1, kCoarseWidth, Activation::kRelu), 5), 5);
  const int lateral = net.pointwise(0, kFineWidth, Activation::kRelu);
  const int fine = net.residual(net.sum(lateral, net.pointwise(coarse, kFineWidth)), 5);
  net.outputs.push_back(net.pointwise(fine, kVoteOutputs));
  const auto halved = [&](int map) {
    return net.pointwise(net.depthwise(map, 3, 2), kCoarseWidth, Activation::kRelu);
  };
  const int side = cut_cells / kCutBlock;
  const int summary = net.pointwise(halved(net.sum(halved(fine), coarse)), kSummaryWidth,
                                    Activation::kRelu, side * side);
  net.outputs.push_back(net.pointwise(summary, in_whole_blocks(kFirstClassOutput + classes)));
  return net;
}

std::array<std::vector<EdgeVoter>, 4> edge_voters(int cut_cells) {
  const int side = 2 * cut_cells / stride_of(0);
  constexpr double kSpread = 0.15;
  constexpr double kLeastPrior = -7;
  const auto place = [&](int cell) { return ((cell + 0.5) / side - 0.5) * 100 / kBoxPercent; };
  std::array<std::vector<EdgeVoter>, 4> voters;
  for (int edge = 0; edge < 4; ++edge) {
    for (int cell = 0; cell < side * side; ++cell) {
      const std::array<double, 2> at{place(cell % side), place(cell / side)};
      const double offset = at[edge % 2] + (edge < 2 ? 0.5 : -0.5);
      const double along = 4 * at[1 - edge % 2] * at[1 - edge % 2];
      const double prior = -offset * offset / (2 * kSpread * kSpread) - along * along;
      if (prior >= kLeastPrior)
        voters[edge].push_back({cell, static_cast<float>(offset), static_cast<float>(prior)});
    }
  }
  return voters;
}

Proposal refined(const Network& backbone, const DeepRefiner& refiner, const Octaves& picture,
                 const Rect& box, std::span<const int> classes, int class_count,
                 unsigned orientation) {
  constexpr int kChangeUnit = 4096;
  thread_local channels::CellPixels pixels;
  thread_local std::array<Map, kRefinerLevels> levels;
  thread_local std::array<Map, 2> outputs;
  thread_local std::pair<int, std::array<std::vector<EdgeVoter>, 4>> voters;
  sample_grid(picture, grid_round(box, refiner.cut_cells), pixels);
  pixels.reorient(orientation);
  compute_levels(backbone, pixels, levels);
  refiner.head.run(levels, outputs);
  const Map& votes = outputs[0];
  const std::int16_t* summary = outputs[1].cell(0);
  if (voters.first != refiner.cut_cells)
    voters = {refiner.cut_cells, edge_voters(refiner.cut_cells)};
  BoxChange change{};
  for (int edge = 0; edge < 4; ++edge) {
    const double move =
        vote_on(votes, edge, voters.second[edge]) + kMoveScale * summary[edge] / kMapUnit;
    change[edge] = static_cast<int>(std::lround(std::clamp(move, -1.0, 1.0) * kChangeUnit));
  }
  const Rect fitted = channels::refitted(change, kChangeUnit, box, picture.size(), orientation);
  Proposal result{fitted.empty() ? box : fitted};
  std::vector<int> others(summary + kFirstClassOutput, summary + kFirstClassOutput + class_count);
  for (const int index : classes)
    result.class_scores.push_back(std::exchange(others[index], INT16_MIN));
  // It must be an object, and of one of these classes.
  result.score =
      std::min<int>(summary[kObjectOutput],
                    *std::max_element(result.class_scores.begin(), result.class_scores.end()) -
                        *std::max_element(others.begin(), others.end()));
  return result;
}

}  // namespace haarvest::deep
