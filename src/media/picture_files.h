#pragma once

#include <filesystem>

#include "haarvest/media.h"
#include "media/codecs.h"

namespace haarvest {

/// With one band or three (RGB), as a viewer shows it.
Raster read_displayed(const std::filesystem::path& file);

/// Leaves it without transparency.
Layers on_white(Layers layers);

void write_layers(const Layers& layers, const std::filesystem::path& file, OutputKind kind);

}  // namespace haarvest
