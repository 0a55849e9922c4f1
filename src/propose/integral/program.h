#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "haarvest/cascade.h"
#include "image/integral.h"
#include "propose/integral/routes.h"

namespace haarvest {

/// The scan works on tiles that hold this many pixel columns of window positions. A fixed width
/// lets a model's corner offsets be worked out once, and bounds the scan's memory.
inline constexpr int kTileColumns = 512;
/// And at most this many rows of them.
inline constexpr int kTileRows = 128;
/// A 16-bit value widens for free into the high bits of a lane, so normalisers are kept over this.
inline constexpr float kNormaliserScale = 0x1p16F;
/// A table of up to so many bins is padded to it with its last, and followed by each byte of its
/// outputs in turn.
inline constexpr int kShuffledBins = 16;
/// What a corner of packed windows adds to an offset: the lanes of the narrowest vector.
inline constexpr int kPackedUnit = 8;

/// A rectangle as a grid of pieces whose sums fit 16 bits. Those in the last row and column may be
/// smaller than the rest.
struct SplitRect {
  std::array<std::int32_t, 4> corners{};  ///< Offsets, in the order of corners_of.
  std::int32_t across = 1;
  std::int32_t down = 1;
  std::int32_t step_across = 0;
  std::int32_t step_down = 0;
  float weight = 0;
};

SplitRect split_rect(const Rect& rect, bool tilted, const IntegralLayout& layout);

/// How an operation gets its feature's value. The first three fit 16 bits.
enum class Shape : std::uint8_t {
  kEdge,      ///< Six corners: c0 + c1 - c2 - c3 + 2 (c4 - c5).
  kTwoRects,  ///< The weight times rectangle 1, less rectangle 0.
  kChecker,   ///< Nine corners: c0 + .. + c3 - 2 (c4 + .. + c7) + 4 c8, times the weight.
  /// The weight times rectangle 1, less the rest of rectangle 0 round it. Each part fits 16 bits.
  kTwoParts,
  kWide,     ///< The corners are the first of some Program::rects, and their count.
  kLbp,      ///< The corners are four column offsets, then four row offsets.
  kWideLbp,  ///< As kWide, with the nine cells in reading order.
};

/// What an operation does with the value.
enum class Rule : std::uint8_t { kStump, kNode, kBins };

constexpr std::uint8_t kind_of(Shape shape, Rule rule) {
  return 3 * static_cast<int>(shape) + static_cast<int>(rule);
}

/// One feature and one decision. Outputs are fixed-point numbers.
struct Operation {
  static constexpr std::uint16_t kRootSlot = 0;  ///< Holds every window.
  static constexpr std::uint16_t kLeafSlot = 1;  ///< Is never read.

  Shape shape = Shape::kEdge;
  Rule rule = Rule::kStump;
  std::uint8_t kind = 0;  ///< kind_of those two.
  bool shuffled = false;  ///< Whether its bins are looked up by shuffles. Else it is wide.
  /// kNode: where the masks of the windows that reach this node and its children are kept.
  std::uint16_t slot = kRootSlot;
  std::uint16_t left_slot = kLeafSlot;
  std::uint16_t right_slot = kLeafSlot;
  bool ends_run = true;  ///< Whether the next operation is of another kind or stage.
  float threshold = 0;   ///< For bins, their start.
  float per_unit = 0;
  std::int32_t last_bin = 0;
  /// What going left adds over going right, if every later node then goes right.
  std::int32_t left = 0;
  std::int32_t table = 0;  ///< Where its bin outputs or LBP subset start in Program::tables.
  /// The number of the checkpoint that follows it, if any, and the least total that may pass.
  std::int32_t checkpoint = -1;
  std::int32_t reject_below = -(1 << 30);

  std::array<std::int32_t, 9> corners{};
  std::uint32_t weight = 0;  ///< For a value of 16 bits, in both halves of the word.
};

/// Gets any weighted sum of rectangles, which it adds to `rects`.
Operation wide_operation(const Feature& feature, const IntegralLayout& layout,
                         std::vector<SplitRect>& rects);

/// Checkpoints that run together, between two repackings of the surviving windows.
struct Pass {
  int first_operation = 0;
  int end_operation = 0;
  int end_checkpoint = 0;
  /// A total that passes a checkpoint by less than this could be on either side of it without
  /// rounding, so the plain evaluator decides.
  std::int32_t doubt = 0;
  bool restarts = false;
  bool packs_afresh = false;  ///< Whether enough windows have died for that to pay.
  /// Whether the total ends here. The window's strength then gains (total - zero) * scale.
  bool closes = false;
  bool first_to_close = false;
  float margin_zero = 0;
  float margin_scale = 0;
};

/// One route through a cascade, laid out for the vector kernels at one step.
struct Program {
  Size window;
  IntegralLayout layout;
  IntegralLayout packed_layout;  ///< For the operations from the first packed pass on.
  bool normalised = false;
  bool tilted = false;
  float largest_normaliser = 0;
  SplitRect inner;
  std::size_t slots = 2;
  int first_packed_pass = 0;  ///< The count of passes, if none is.
  std::vector<Operation> operations;
  std::vector<Pass> passes;
  std::vector<std::int32_t> tables;
  std::vector<SplitRect> rects;
};

/// For tiles that can hold windows up to `largest_window`.
Program compile(const IntegralCascade& cascade, const Route& route, int step, Size largest_window);

}  // namespace haarvest
