#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace haarvest {

/// The text of models/NAME.json, which the build compiles in. Empty if there is no such model.
std::string_view built_in_model(std::string_view name);

/// Whether `load_cascade` takes this as the name of a built-in model or stock cascade.
bool is_model_name(const std::filesystem::path& name);

/// The text of a file in export_c/runtime/, by its path from there. It must be one of them.
std::string_view c_runtime_file(std::string_view path);

/// The file of one of OpenCV's cascades, by any of its usual names.
std::optional<std::filesystem::path> stock_cascade_in(const std::filesystem::path& folder,
                                                      const std::string& name);

}  // namespace haarvest
