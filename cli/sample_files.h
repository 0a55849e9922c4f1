#pragma once

// What `samples` and `createsamples` share.

#include <filesystem>
#include <functional>
#include <span>

#include "haarvest/samples.h"

namespace haarvest::cli {

/// Writes pasted scenes beside an info file that lists them, under the names that `name_of` gives
/// for a number from 1 and a box. Returns some of the objects, for a contact sheet.
std::vector<GrayImage> write_scenes(
    std::span<const Cutout> objects, const std::vector<Scene>& backgrounds,
    const SampleOptions& options, const std::filesystem::path& info,
    const std::function<std::string(std::size_t, const Rect&)>& name_of);

/// The samples of .vec files that have one size. Throws one Error that names each bad file.
std::vector<GrayImage> read_vecs(const std::vector<std::filesystem::path>& files, Size size);

}  // namespace haarvest::cli
