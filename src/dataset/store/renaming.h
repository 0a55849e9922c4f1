#pragma once

// Keeping each sheet with its picture, whatever that is now called.

#include <filesystem>

#include "dataset/store/stores.h"

namespace haarvest::label {

/// For Sheet::fingerprint. Throws Error if the file is unreadable.
std::string fingerprint_of(const std::filesystem::path& picture);

/// Moves the sheets whose pictures have been renamed, moved or saved in another format.
void follow_renamed(const std::filesystem::path& folder, StoreReading& reading);

}  // namespace haarvest::label
