#pragma once

#include <string>
#include <string_view>

namespace haarvest {

std::string to_base64(std::string_view bytes);
/// Throws Error for any other character than base 64's.
std::string from_base64(std::string_view text);

}  // namespace haarvest
