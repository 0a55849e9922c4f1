#pragma once

#include <string>
#include <vector>

#include "base/errors.h"
#include "haarvest/dataset.h"

namespace haarvest {

/// "315 boxes in 120 pictures". By it a set is known again, whatever its place and format.
inline std::string census_of(const std::vector<Scene>& scenes) {
  std::size_t pictures = 0;
  std::size_t boxes = 0;
  for (const Scene& scene : scenes) {
    pictures += scene.annotations.empty() ? 0 : 1;
    boxes += scene.annotations.size();
  }
  return fmt::format("{} in {}", counted(boxes, "box", "boxes"), counted(pictures, "picture"));
}

}  // namespace haarvest
