#pragma once

#include <string>
#include <string_view>

namespace haarvest {

/// "rtsp" for "RTSP://camera/live". Empty unless the name is an address.
std::string scheme_of(std::string_view name);

/// After the slashes, of which a program that took it for a path leaves one. npos for no address.
std::size_t start_of_host(std::string_view address);

/// With stars for its password and for every value of its query. It may have words in front, and
/// text that holds no address stays as it is.
std::string without_secrets(std::string_view address);

}  // namespace haarvest
