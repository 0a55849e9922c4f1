#include "propose/deep/proposer.h"

#include "base/reproducible_math.h"
#include "channels/trees.h"
#include "image/subpixels.h"

namespace haarvest::deep {
namespace {

static_assert(kMapUnit == channels::kLogOddsUnit);
constexpr int kFaintest = -3 * kMapUnit;

}  // namespace

Rect box_of(const Map& map, std::size_t cell, Size extent) {
  const auto edges = [&](int axis, std::size_t place, int cells, int length) {
    const double centre =
        static_cast<double>(place) + 0.5 + kShiftCells * map.cell(cell)[axis] / kMapUnit;
    const double log_side = std::min(1.0 * map.cell(cell)[axis + 2] / kMapUnit, kGreatestLogSide);
    const double half = kUsualBoxCells / 2 * reproducible_exp(log_side);
    const auto subpixels = [&](double at) {
      return static_cast<int>(std::lround(std::clamp(at / cells, 0.0, 1.0) * length));
    };
    return std::pair{subpixels(centre - half), subpixels(centre + half)};
  };
  const auto [left, right] = edges(0, cell % map.size.width, map.size.width, extent.width);
  const auto [top, bottom] = edges(1, cell / map.size.width, map.size.height, extent.height);
  return {left, top, right - left, bottom - top};
}

Architecture proposer_architecture(int classes, int first_level, int levels) {
  constexpr int kWidth = 48;
  constexpr std::array<int, kLevels> kBlocksByLevel{2, 3, 2};
  Architecture net{{kLevelChannels.begin(), kLevelChannels.begin() + levels}};
  int coarser = 0;
  for (int level = levels - 1; level >= first_level; --level) {
    int map = net.pointwise(level, kWidth, Activation::kRelu);
    if (level + 1 < levels) map = net.sum(map, coarser);
    for (int block = 0; block < kBlocksByLevel.at(level); ++block) map = net.residual(map, 5);
    coarser = map;
    net.outputs.insert(net.outputs.begin(),
                       net.pointwise(map, in_whole_blocks(kBoxOutputs + classes)));
  }
  return net;
}

ProposalLists propose(const Network& backbone, const DeepProposer& proposer, const Octaves& picture,
                      Size frame, std::span<const std::span<const int>> class_lists) {
  thread_local channels::CellPixels pixels;
  thread_local std::array<Map, kLevels> levels;
  thread_local std::array<Map, kLevels> all_outputs;
  const Size size = picture.size();
  const double scale = proposer.picture_size / size_of(frame);
  const auto cells_in = [&](int side) {
    return kInputBlock / 2 * std::max(static_cast<int>(std::lround(side * scale / kInputBlock)), 1);
  };
  const Size cells{cells_in(size.width), cells_in(size.height)};
  sample_grid(picture,
              {0, 0, size.width * channels::kGridUnit / cells.width,
               size.height * channels::kGridUnit / cells.height, cells},
              pixels);
  compute_levels(backbone, pixels, std::span(levels).first(proposer.levels()));
  const std::span outputs =
      std::span(all_outputs).first(proposer.head.architecture().outputs.size());
  proposer.head.run(levels, outputs);

  ProposalLists lists(class_lists.size());
  for (const Map& map : outputs) {
    for (std::size_t cell = 0; cell < map.cells(); ++cell) {
      const std::int16_t* log_odds = map.cell(cell) + kBoxOutputs;
      for (std::size_t i = 0; i < class_lists.size(); ++i) {
        int best = INT16_MIN;
        for (const int index : class_lists[i]) best = std::max<int>(best, log_odds[index]);
        if (best < kFaintest) continue;
        Proposal proposal{box_of(map, cell, {size.width * kSubpixels, size.height * kSubpixels}),
                          1.0 * best};
        for (const int index : class_lists[i]) proposal.class_scores.push_back(log_odds[index]);
        if (!proposal.box.empty()) lists[i].push_back(std::move(proposal));
      }
    }
  }
  return lists;
}

}  // namespace haarvest::deep
