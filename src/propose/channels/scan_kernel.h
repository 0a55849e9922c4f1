#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "image/subpixels.h"
#include "propose/channels/cascade.h"

namespace haarvest::channels {

/// A window that passed every checkpoint.
struct WindowHit {
  int position = 0;  ///< Of its first cell: row * width + column.
  int total = 0;
  BoxChange change{};  ///< What the box head says, in kWindowBoxUnit.
  bool operator==(const WindowHit&) const = default;
};

/// A window's values where they lie in the planes.
struct WindowValues {
  const std::int8_t* first_cell;
  const std::int32_t* offsets;
  std::int8_t operator[](int value) const { return first_cell[offsets[value]]; }
};

/// Runs a sequence on the windows at positions 0 .. count - 1, in which a byte is a window, and
/// lists those that pass, in order. Returns the trees that ran, each counted for all its vector's
/// windows.
std::uint64_t scan_windows(const ChannelCascade& proposer, WindowValues first, int count,
                           std::vector<WindowHit>& hits);
/// The definition, in plain code.
std::uint64_t scan_windows_plainly(const ChannelCascade& proposer, WindowValues first, int count,
                                   std::vector<WindowHit>& hits);

}  // namespace haarvest::channels
