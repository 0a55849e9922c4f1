#pragma once

#include <string>
#include <string_view>

#include "haarvest/cascade.h"

namespace haarvest {

inline constexpr std::size_t kMostModelBytes = std::size_t{256} << 20U;

/// The layout is described in docs/formats.md.
Cascade parse_cascade_json(std::string_view text);
std::string format_cascade_json(const Cascade& model);

}  // namespace haarvest
