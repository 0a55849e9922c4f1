#pragma once

// Picture files, through libvips.

#include <array>
#include <filesystem>
#include <optional>
#include <string>

#include "haarvest/output_kind.h"
#include "media/raster.h"

namespace haarvest {

/// Eight bits, and turned by the EXIF tag.
struct Layers {
  Raster colour;        ///< One band, or three (RGB).
  Raster alpha;         ///< Empty if it has none.
  std::string profile;  ///< The ICC profile that gives the colours their meaning. Empty for sRGB.
  std::string png_chunks;  ///< Those of a PNG file that do so in other ways.
  /// For a copy: `colour` with its own 16 bits, if it has those and no alpha. It is then written
  /// in its place.
  RasterOf<std::uint16_t> deep;
};

/// How a file was packed, so that a copy can be packed alike.
struct Packing {
  std::uintmax_t bytes = 0;  ///< 0 for no file: then pixels matter more than size.
  bool is_lossless = true;   ///< Of a WebP or TIFF file.
  bool has_palette = false;
  bool halves_colour = false;                     ///< Of a JPEG file.
  std::array<double, 2> pixels_per_millimetre{};  ///< Across and down.
  bool is_preview = false;  ///< A JPEG file that is only to be looked at, and should be small.
};

/// The values as they are stored, whatever its profile. `shrink` is a power of two.
Layers decode_layers(const std::filesystem::path& file, int shrink = 1);

/// For a copy that is to look the same in the format of `extension`: with its profile, or else
/// converted to sRGB. A gray picture's profile does not suit a copy that is `in_colour`.
Layers decode_for_copy(const std::filesystem::path& file, const std::string& extension,
                       bool in_colour = false);
Packing packing_of(const std::filesystem::path& file);

bool holds_profile(const std::string& extension);
bool holds_alpha(const std::string& extension);

/// With a `kind`, the file is marked for kind_of_picture.
std::string encode_layers(const Layers& layers, const std::string& extension,
                          std::optional<OutputKind> kind, const Packing& like = {});

/// A small JPEG file, at a quality that is enough for looking at.
std::string encode_preview(PictureView picture);

}  // namespace haarvest
