#pragma once

// The two kernels that run a program. The first takes windows where they lie, a vector of
// neighbours at a time. Its survivors are scattered, so the second packs them into full vectors.

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "propose/integral/program.h"
#include "propose/integral/pyramid.h"

namespace haarvest {

/// The blocks that share an operation's constants in the first kernel.
inline constexpr int kGroupBlocks = 2;

/// Neighbouring windows of a row. A position is an offset into integral images.
struct Block {
  std::int32_t position = 0;
  std::uint32_t alive = 0;  ///< Bit i: the window at position + i.
};

/// A window that has passed so far.
struct Survivor {
  std::int32_t position = 0;  ///< In its tile.
  std::int32_t total = 0;
  float normaliser = 0;
  float strength = 0;  ///< Meaningful once a total has ended.
};

struct Referee {
  /// Decides whether the window at a position in the tile passes the first `checkpoints`, where
  /// fixed point cannot.
  std::function<bool(int position, int checkpoints)> passes;
  /// Set to add up the windows that pass each checkpoint.
  std::uint64_t* survivors = nullptr;
};

/// A few rows of window positions in one tile.
struct Strip {
  const IntegralTile* tile = nullptr;
  int x = 0;  ///< The first window's corner in the tile, with the next.
  int y = 0;
  int rows = 0;
  int columns = 0;
  int first_row = 0;  ///< Counted within its band.
  WindowFilter* filter = nullptr;
};

/// A strip's windows before and after the first stage: the same blocks, in reading order.
struct FirstStage {
  const Strip& strip;
  int row_pitch = 0;  ///< From the position of a window to that of the one below it.
  int lanes = 0;      ///< Windows in a block.
  std::span<const Block> before;
  std::span<Block> after;
};

/// The kernels' buffers. One thread uses them again and again.
struct KernelRoom {
  std::vector<Block> listed;
  std::vector<Block> blocks;
  std::vector<float> normalisers;
  std::vector<std::int32_t> totals;
  std::vector<float> strengths;
  std::vector<std::int16_t> reach;
  std::vector<std::uint16_t> packed;
};

/// Runs the passes before the first packed one on every window of the strip, and appends those
/// that pass. Returns the count of windows that are not flat.
std::uint64_t scan_strip(const Program& program, const Strip& strip, const Referee& referee,
                         KernelRoom& room, std::vector<Survivor>& survivors);

/// Runs the remaining passes on the tile's survivors, and keeps those that pass.
void scan_packed(const Program& program, const IntegralTile& tile, const Referee& referee,
                 KernelRoom& room, std::vector<Survivor>& survivors);

}  // namespace haarvest
