#pragma once

// The files that are installed beside the shared library.

#include <filesystem>
#include <optional>

namespace haarvest {

/// Of the shared library, or of the program that has this code linked in.
std::filesystem::path library_folder();

/// What a Python package brings with it, such as fonts, if this is one and it has that.
std::optional<std::filesystem::path> bundled(const std::filesystem::path& name);

}  // namespace haarvest
