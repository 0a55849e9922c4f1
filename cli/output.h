#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "base/names.h"

namespace haarvest::cli {

enum class Format : std::uint8_t { kTable, kCsv, kJson };
inline constexpr Names<Format, 3> kFormatNames{
    {{"table", Format::kTable}, {"csv", Format::kCsv}, {"json", Format::kJson}}};

/// Quoted where needed. Text that a spreadsheet would run as a formula gets an apostrophe in front.
std::string csv_text(std::string_view text);
/// The same for a path, which gets ./ instead, and so stays usable.
std::string csv_path(const std::filesystem::path& path);

/// Throws OptionError if writing `output` would replace `input`.
void require_other_file(const std::filesystem::path& output, const std::filesystem::path& input);
/// Throws unless a picture can be written there. An empty path is fine.
void require_picture_output(const std::filesystem::path& file);

}  // namespace haarvest::cli
