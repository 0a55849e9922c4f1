#pragma once

// What the decoding and the encoding of pictures share.

#define VIPS_DISABLE_COMPAT  // Its old names are macros, and Rect is one.
#include <vips/vips.h>

#include <filesystem>
#include <memory>
#include <string>

#include "media/raster.h"

namespace haarvest::vips {

struct Unreference {
  void operator()(void* object) const { g_object_unref(object); }
};
using Image = std::unique_ptr<VipsImage, Unreference>;

void start();
/// Call it before work that libvips does on threads of its own. A forked process lacks those, and
/// would wait for them. Throws Error if they cannot be had again.
void need_workers();
/// The first line of what libvips has against the last call, which it then forgets.
std::string take_error();
/// A blob or text of a picture file's metadata, or "". Throws Error if it is no picture.
std::string metadata_of(const std::filesystem::path& file, const char* name);

/// Of an image whose samples have that type: bytes, or floats. It works on this thread.
template <typename Sample>
RasterOf<Sample> samples_of(const Image& image);

/// Null unless it is a BMP file without compression. With `header_only`, its pixels are black.
Image open_bmp(const std::filesystem::path& file, bool header_only);
/// Of one band or three (RGB).
std::string encode_bmp(const Raster& pixels);

}  // namespace haarvest::vips
