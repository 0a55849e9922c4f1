#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "base/outputs.h"
#include "haarvest/dataset.h"
#include "jobs/input_files.h"
#include "jobs/video_tools.h"
#include "options/words.h"

namespace haarvest::cli {

enum class Format : std::uint8_t { kTable, kCsv, kJson };
inline constexpr Names<Format, 3> kFormatNames{
    {{"table", Format::kTable}, {"csv", Format::kCsv}, {"json", Format::kJson}}};

/// Quoted where needed. Text that a spreadsheet would run as a formula gets an apostrophe in front.
std::string csv_text(std::string_view text);
/// The same for a path, which gets ./ instead, and so stays usable.
std::string csv_path(const std::filesystem::path& path);

/// Plays a video, and passes on what the work prints after each frame.
Played play(const Playback& playback, const FrameWork& work);

/// Names those of the pictures that have more pages than the one that is read.
void say_unread_pages(const std::vector<std::filesystem::path>& pictures);
/// The same for a folder of pictures, with a count of its other files; or for one file.
void say_unread(const std::filesystem::path& source);

/// Protects a set's label files and pictures.
void protect(const SceneSet& set, Outputs& outputs);
/// Adds a picture such as a contact sheet, and checks that it can be written. An empty path is
/// fine.
void add_drawing(const std::filesystem::path& file, Outputs& outputs);

}  // namespace haarvest::cli
