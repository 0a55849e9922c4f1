#pragma once

// Picture files and drawing. They need OpenCV: link haarvest::media.

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "haarvest/cascade.h"
#include "haarvest/detect.h"
#include "haarvest/image.h"

namespace haarvest {

/// The picture as a viewer shows it: turned by its EXIF tag, and on white where it is transparent.
/// Throws Error if it is unreadable, or has more than 2^30 pixels or 2^20 on a side.
GrayImage read_picture(const std::filesystem::path& file);

/// The same, but keeping the transparency.
Cutout read_cutout(const std::filesystem::path& file);

/// The bytes of a file of the format that `extension` names, such as ".png".
std::string encode_picture(GrayView picture, const std::string& extension);

/// In the format that the name asks for. Creates the folder.
void write_picture(GrayView picture, const std::filesystem::path& file);

/// Whether pictures can be written under such a name.
bool can_write_picture(const std::filesystem::path& file);

/// A box to be drawn.
struct Mark {
  Rect box;
  double angle = 0;  ///< Degrees clockwise.
  std::string label;
  int colour = 0;  ///< Any number from 0; neighbouring ones look different.
};

/// Each box with its score, in its model's colour, and with its model's name if there are names.
std::vector<Mark> marks_of(std::span<const Detection> detections,
                           std::span<const std::string> model_names = {});

/// Writes a copy of a picture file, in colour, with the marks. The first lies on top.
void draw_marks(const std::filesystem::path& source, std::span<const Mark> marks,
                const std::filesystem::path& file);

/// The same with each box and its score.
void draw_detections(const std::filesystem::path& source, std::span<const Detection> detections,
                     const std::filesystem::path& file);

/// Writes a sheet with a tile for each weak classifier's first feature, stage by stage. They are
/// drawn over `backdrop`, such as a picture of the object, unless that is empty.
void draw_features(const Cascade& cascade, GrayView backdrop, const std::filesystem::path& file);

}  // namespace haarvest
