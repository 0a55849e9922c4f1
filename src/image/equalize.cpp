#include "image/equalize.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace haarvest {

void equalize(GrayView source, GrayImage& result) {
  result.reset(source.size());
  if (result.empty()) return;
  std::array<std::int64_t, 256> counts{};
  for (int y = 0; y < source.height; ++y) {
    std::for_each_n(source.row(y), source.width, [&](std::uint8_t gray) { ++counts[gray]; });
  }
  std::size_t darkest = 0;
  while (counts[darkest] == 0) ++darkest;
  const std::int64_t brighter = source.size().area() - counts[darkest];

  std::array<std::uint8_t, 256> levels{};
  if (brighter == 0) levels[darkest] = static_cast<std::uint8_t>(darkest);
  const float scale = 255 / static_cast<float>(std::max<std::int64_t>(brighter, 1));
  std::int64_t so_far = 0;
  for (std::size_t gray = darkest + 1; gray < levels.size(); ++gray) {
    so_far += counts[gray];
    levels[gray] = static_cast<std::uint8_t>(std::lrint(static_cast<float>(so_far) * scale));
  }
  for (int y = 0; y < source.height; ++y) {
    std::transform(source.row(y), source.row(y) + source.width, result.row(y),
                   [&](std::uint8_t gray) { return levels[gray]; });
  }
}

}  // namespace haarvest
