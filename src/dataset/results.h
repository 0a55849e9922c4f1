#pragma once

#include <string_view>

#include "haarvest/results.h"

namespace haarvest {

/// As read_results, from the file's text.
Results parse_results(std::string_view text, const std::vector<Scene>& scenes,
                      const std::filesystem::path& coco_file);

}  // namespace haarvest
