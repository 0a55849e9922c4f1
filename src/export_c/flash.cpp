#include "export_c/flash.h"

#include "base/errors.h"
#include "channels/trees.h"

namespace haarvest {

void require_flash(int kilobytes, std::size_t least_bytes) {
  require_option(least_bytes <= kKilobyte * kilobytes,
                 "even the smallest such model needs more than {} KB of flash, with the detector's "
                 "code; give at least `flash_kilobytes={}`",
                 kilobytes, (least_bytes + kKilobyte - 1) / kKilobyte);
}

std::size_t node_bytes(const NodeLayout& layout) {
  const std::size_t rect = layout.wide_weights ? 8 : 6;
  const auto aligned = [](std::size_t bytes) { return (bytes + 3) / 4 * 4; };
  if (layout.bins > 0) return aligned(3 * rect) + 8 + 2 * layout.bins;
  return layout.lbp ? aligned(rect) + 40 : aligned(3 * rect) + 12;
}

std::size_t head_tree_bytes(std::size_t outputs, std::size_t bits) {
  constexpr std::size_t kTestsAndStep = 5 * channels::kTreeDepth + 1;
  return kTestsAndStep + channels::kLeaves * outputs * bits / 8;
}

std::size_t group_and_name_bytes(std::size_t groups, std::span<const std::string> classes) {
  constexpr std::size_t kGroup = 152 + 16 + 12;  // Itself, its orientations, and aligning.
  constexpr std::size_t kName = 9;               // Its number, its pointer, its NUL, and aligning.
  std::size_t bytes = groups * kGroup + (classes.empty() ? kName : 0);
  for (const std::string& name : classes) bytes += name.size() + kName;
  return bytes;
}

}  // namespace haarvest
