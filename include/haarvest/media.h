#pragma once

// Picture files and drawing. They need libvips: link haarvest::media.

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "haarvest/cascade.h"
#include "haarvest/dataset.h"
#include "haarvest/detect.h"
#include "haarvest/image.h"
#include "haarvest/legend.h"
#include "haarvest/output_kind.h"
#include "haarvest/redact.h"

namespace haarvest {

/// The picture as a viewer shows it: turned by its EXIF tag, and on white where it is transparent.
/// Deep pictures are scaled as docs/data.md says, and of several pages it is the first.
/// Throws Error if it is unreadable or cut off, or has more than 2^30 pixels or 2^20 on a side.
/// A `shrink` over 1 saves time and memory; it is as for a PictureReader.
Picture read_picture(const std::filesystem::path& file, int shrink = 1);

/// For AnnotationOptions::read_header.
PictureHeader read_picture_header(const std::filesystem::path& file);

/// As read_picture, but keeping the transparency.
Cutout read_cutout(const std::filesystem::path& file);

/// The bytes of a file of the format that `extension` names, such as ".png".
std::string encode_picture(PictureView picture, const std::string& extension);

/// In the format that the name asks for. Creates the folder.
void write_picture(PictureView picture, const std::filesystem::path& file,
                   OutputKind kind = OutputKind::kDrawing);

/// For write_annotations.
std::string png_copy_of(const std::filesystem::path& file);

/// Whether pictures can be written under such a name.
bool can_write_picture(const std::filesystem::path& file);

/// What this library wrote the file as, unless an editor has saved it since.
std::optional<OutputKind> kind_of_picture(const std::filesystem::path& file);

/// A box to be drawn.
struct Mark {
  Rect box;
  double angle = 0;  ///< Degrees clockwise.
  std::string label;
  int colour = 0;  ///< Any number from 0; neighbouring ones look different.
};

/// Each box with its score.
std::vector<Mark> marks_of(std::span<const Detection> detections);
/// Each box in its class's colour, with the class's name and the score. A confidence is shown as a
/// percentage.
std::vector<Mark> marks_of(std::span<const Detection> detections, const Legend& legend);

/// Writes a copy of a picture file, in colour, with the marks. The first lies on top.
void draw_marks(const std::filesystem::path& source, std::span<const Mark> marks,
                const std::filesystem::path& file);

/// The same with each box and its score.
void draw_detections(const std::filesystem::path& source, std::span<const Detection> detections,
                     const std::filesystem::path& file);

/// A part of a picture that is to be a file of its own.
struct Crop {
  Rect box;          ///< Cut at the picture's edge, unless it is turned: then the edge is repeated.
  double angle = 0;  ///< Degrees clockwise. The file shows the box upright.
  std::filesystem::path file;
};

/// Writes parts of a picture file, in its own colours.
void write_crops(const std::filesystem::path& source, std::span<const Crop> crops);
/// The same for a video's frame.
void write_crops(const std::uint8_t* bgr, Size size, std::span<const Crop> crops);

/// The bytes of a copy of a picture file with the regions hidden. It keeps the colour profile and
/// the transparency, but no tag or thumbnail. In the file's own format it has about its size.
std::string hidden_copy(const std::filesystem::path& source, std::span<const Rect> regions,
                        HidingStyle style, const std::string& extension);
/// Whether such a copy can have this format. There are more of them than for can_write_picture.
bool can_copy_as(const std::string& extension);

/// Writes such a copy, in the format that the name asks for.
void write_hidden(const std::filesystem::path& source, std::span<const Rect> regions,
                  HidingStyle style, const std::filesystem::path& file);

/// Writes a sheet with a tile for each weak classifier's first feature, stage by stage. They are
/// drawn over `backdrop`, such as a picture of the object, unless that is empty.
void draw_features(const Cascade& cascade, GrayView backdrop, const std::filesystem::path& file);

}  // namespace haarvest
