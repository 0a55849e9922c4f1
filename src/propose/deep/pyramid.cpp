#include "propose/deep/pyramid.h"

#include <algorithm>

#include "base/parallel.h"
#include "image/subpixels.h"
#include "image/turned_box.h"
#include "image/warp.h"

// docs/methods.md gives the reasons for these numbers.

namespace haarvest::deep {
namespace {

using channels::subpixels_of;

constexpr int kBlock = stride_of(kPyramidLevels - 1);
/// The greatest size that the head knows, in pixels of a copy.
constexpr double kGreatestSize = 128;
/// A copy gives no boxes under this size if there is a larger copy.
constexpr double kLeastRepeated = 24;
constexpr double kScaleStep = 3;
constexpr int kFaintestCell = -9 * kMapUnit / 10;

/// A larger copy is cut into tiles of at most so many blocks on a side, which bounds the memory.
constexpr int kTileBlocks = 80;
constexpr int kTileMargin = 5;

/// A further look at a box, in which it has so many pixels.
struct Look {
  double size;
  bool mirrored;
};
constexpr std::array<Look, 2> kLooks{{{44, true}, {30, false}}};
/// It sees so many blocks on each side of the box's middle.
constexpr int kLookBlocks = 3;
constexpr int kSameInBothLooks = 35;
/// What a look says if it sees nothing there.
constexpr int kSilence = -3 * kMapUnit;
/// There is no further look under these log odds.
constexpr int kWorthAnotherLook = -kMapUnit / 2;
/// Under this size a box is doubted, since many small blobs look alike; by so much at half of it.
constexpr double kClearSize = 24;
constexpr double kSmallDoubt = 0.8 * kMapUnit;

/// The picture, stretched to a whole number of blocks.
struct Copy {
  Copy(Size picture_size, double scale)
      : picture(picture_size),
        blocks{std::max(static_cast<int>(std::lround(picture.width * scale / kBlock)), 1),
               std::max(static_cast<int>(std::lround(picture.height * scale / kBlock)), 1)} {}

  /// Those of its blocks that lie within `margin` of some.
  Rect round(const Rect& some, int margin) const {
    return intersect(
        {some.x - margin, some.y - margin, some.width + 2 * margin, some.height + 2 * margin},
        {0, 0, blocks.width, blocks.height});
  }

  Size picture;
  Size blocks;
};

/// The proposals of the cells in the blocks `own`, from a view of the blocks `seen`.
std::vector<Proposal> look_at(const DeepPyramid& pyramid, const Octaves& picture, const Copy& copy,
                              const Rect& seen, const Rect& own, int faintest, bool mirrored) {
  thread_local channels::CellPixels pixels;
  thread_local std::array<Map, kPyramidLevels> levels;
  thread_local std::array<Map, kPyramidLevels> outputs;
  constexpr int kCells = kBlock / 2;
  const std::int64_t across = copy.picture.width * channels::kGridUnit / copy.blocks.width;
  const std::int64_t down = copy.picture.height * channels::kGridUnit / copy.blocks.height;
  sample_grid(picture,
              {seen.x * across,
               seen.y * down,
               across / kCells,
               down / kCells,
               {seen.width * kCells, seen.height * kCells}},
              pixels);
  if (mirrored) pixels.reorient(kMirror);
  compute_levels(pyramid.backbone, pixels, levels);
  pyramid.head.run(levels, outputs);

  const Size extent{subpixels_of(seen.width * across), subpixels_of(seen.height * down)};
  std::vector<Proposal> proposals;
  for (const Map& map : outputs) {
    const int per_block = map.size.width / seen.width;
    for (int y = (own.y - seen.y) * per_block; y < (own.bottom() - seen.y) * per_block; ++y) {
      for (int x = (own.x - seen.x) * per_block; x < (own.right() - seen.x) * per_block; ++x) {
        const std::size_t cell =
            std::size_t{1} * y * map.size.width + (mirrored ? map.size.width - 1 - x : x);
        const int log_odds = map.cell(cell)[kBoxOutputs];
        if (log_odds < faintest) continue;
        Rect box = box_of(map, cell, extent);
        box.x = subpixels_of(seen.x * across) + (mirrored ? extent.width - box.right() : box.x);
        box.y += subpixels_of(seen.y * down);
        if (!box.empty()) proposals.push_back({box, 1.0 * log_odds});
      }
    }
  }
  return proposals;
}

struct Tile {
  Copy copy;
  Rect own;
  double least_size;  ///< In subpixels.
};

void add_tiles(const Copy& copy, double least_size, std::vector<Tile>& tiles) {
  const auto side = [](int blocks) {
    const int count = (blocks + kTileBlocks - 1) / kTileBlocks;
    return (blocks + count - 1) / count;
  };
  const Size size{side(copy.blocks.width), side(copy.blocks.height)};
  for (int y = 0; y < copy.blocks.height; y += size.height) {
    for (int x = 0; x < copy.blocks.width; x += size.width)
      tiles.push_back({copy, copy.round({x, y, size.width, size.height}, 0), least_size});
  }
}

Proposal seen_in(const Look& look, const DeepPyramid& pyramid, const Octaves& picture,
                 const Rect& box) {
  const Copy copy(picture.size(), look.size / std::max<double>(size_of(box.size()) / kSubpixels,
                                                               kPyramidLeastSize));
  const auto block_at = [](double place, int pixels, int blocks) {
    return static_cast<int>(std::lround(place / kSubpixels * blocks / pixels));
  };
  const Point centre = centre_of(box);
  const Rect seen = copy.round({block_at(centre.x, copy.picture.width, copy.blocks.width),
                                block_at(centre.y, copy.picture.height, copy.blocks.height), 0, 0},
                               kLookBlocks);
  Proposal best{box, kSilence};
  for (const Proposal& other :
       look_at(pyramid, picture, copy, seen, seen, kSilence, look.mirrored)) {
    if (other.score > best.score && overlaps_by(other.box, box, kSameInBothLooks)) best = other;
  }
  return best;
}

}  // namespace

double finest_scale(double least_size) {
  constexpr double kAmple = 32;
  if (least_size <= 0) return 1;
  double scale = std::max(kPyramidLeastSize / least_size, 1.0);
  while (least_size * scale / 2 >= kAmple) scale /= 2;
  return scale;
}

std::vector<Proposal> propose(const DeepPyramid& pyramid, const Octaves& picture, SizeRange sizes) {
  // An object that fills the picture must be well within what the head knows.
  const Size size = picture.size();
  const double greatest = std::min(sizes.greatest, 1.5 * std::min(size.width, size.height));
  std::vector<Tile> tiles;
  for (double scale = finest_scale(sizes.least);; scale /= kScaleStep) {
    add_tiles({size, scale}, tiles.empty() ? 0 : kLeastRepeated / scale * kSubpixels, tiles);
    if (greatest * scale <= kGreatestSize) break;
  }
  ProposalLists found(tiles.size());
  parallel_for(tiles.size(), [&](std::size_t i) {
    const Tile& tile = tiles[i];
    found[i] = look_at(pyramid, picture, tile.copy, tile.copy.round(tile.own, kTileMargin),
                       tile.own, kFaintestCell, false);
    std::erase_if(found[i], [&](const Proposal& proposal) {
      return size_of(proposal.box.size()) < tile.least_size;
    });
  });
  std::vector<Proposal> all;
  for (std::vector<Proposal>& some : found)
    std::move(some.begin(), some.end(), std::back_inserter(all));
  return all;
}

void refine(const DeepPyramid& pyramid, const Octaves& picture, std::span<Proposal> proposals) {
  parallel_for(proposals.size(), [&](std::size_t i) {
    Proposal& proposal = proposals[i];
    BoxVote vote;
    vote.add(proposal.box, 1);
    for (const Look& look : kLooks) {
      const Proposal again = seen_in(look, pyramid, picture, proposal.box);
      vote.add(again.box, 1);
      proposal.box = vote.mean();
      proposal.score += (again.score - proposal.score) / vote.count();
      if (proposal.score < kWorthAnotherLook) break;
    }
    const double size = size_of(proposal.box.size()) / kSubpixels;
    proposal.score -= kSmallDoubt * std::clamp(kClearSize / size - 1, 0.0, 1.5);
  });
}

}  // namespace haarvest::deep
