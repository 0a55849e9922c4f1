#pragma once

#include <filesystem>
#include <span>

namespace haarvest {

/// For a short run that reads no other pictures, and writes only their formats and PNG. If all are
/// JPEG or PNG, it spares the process the plug-ins for rarer formats, which take longer to load
/// than a picture takes to search. Call it before any thread starts or any picture is read.
void expect_only_pictures(std::span<const std::filesystem::path> files);

}  // namespace haarvest
