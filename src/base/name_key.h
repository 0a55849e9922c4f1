#pragma once

#include <string>
#include <string_view>

namespace haarvest {

/// What the ways of typing one name share: it is in Unicode's composed form, without invisible
/// characters, and with one plain space between its words. Text that is not UTF-8 stays as it is.
std::string name_key(std::string_view name);

/// The same, in which letter case does not count either.
std::string caseless_name_key(std::string_view name);

}  // namespace haarvest
