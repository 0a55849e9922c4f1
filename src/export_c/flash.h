#pragma once

// What the parts of an export take in the flash of a 32-bit microcontroller. Trainers plan by these
// figures, and the exporter reports by them.

#include <cstddef>
#include <span>
#include <string>

namespace haarvest {

/// The unit of a budget.
inline constexpr std::size_t kKilobyte = 1000;

/// Throws OptionError, with the budget that would do, unless `least_bytes` fit.
void require_flash(int kilobytes, std::size_t least_bytes);

// ---- Haar and LBP ----

/// With the compiler's helpers, at -O2 or -Os, for a Cortex-M0 or a later one. A test holds it.
inline constexpr std::size_t kIntegralCodeBytes = 10000;
inline constexpr std::size_t kInverseRootBytes = std::size_t{2} * 193;
inline constexpr std::size_t kStageBytes = 8;
/// Keeps offsets within 16 bits, widths within 8, and a window's sum of squares within 32.
inline constexpr int kMostWindowSide = 200;

struct NodeLayout {
  bool lbp = false;
  std::size_t bins = 0;       ///< In every node, or 0 for trees.
  bool wide_weights = false;  ///< 16 bits instead of 8.
};

/// With its outputs.
std::size_t node_bytes(const NodeLayout& layout);

// ---- Channels ----

/// Like kIntegralCodeBytes.
inline constexpr std::size_t kChannelCodeBytes = 12600;
inline constexpr std::size_t kSequenceTreeBytes = 38;

/// For leaves that are `bits` wide once their common step and offset are taken out.
std::size_t head_tree_bytes(std::size_t outputs, std::size_t bits);
/// All the tables but the trees, with the most that aligning them can add.
std::size_t group_and_name_bytes(std::size_t groups, std::span<const std::string> classes);

}  // namespace haarvest
