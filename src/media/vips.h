#pragma once

// What the decoding and the encoding of pictures share.

#include <vips/vips.h>

#include <filesystem>
#include <memory>
#include <opencv2/core/mat.hpp>
#include <string>

namespace haarvest::vips {

struct Unreference {
  void operator()(void* object) const { g_object_unref(object); }
};
using Image = std::unique_ptr<VipsImage, Unreference>;

void start();
/// The first line of what libvips has against the last call, which it then forgets.
std::string take_error();
/// A blob or text of a picture file's metadata, or "". Throws Error if it is no picture.
std::string metadata_of(const std::filesystem::path& file, const char* name);

cv::Mat channels_of(const cv::Mat& samples, std::initializer_list<int> wanted);

/// Null unless it is a BMP file without compression. With `header_only`, its pixels are black.
Image open_bmp(const std::filesystem::path& file, bool header_only);
/// Of one channel or three (RGB), with no gaps between rows.
std::string encode_bmp(const cv::Mat& pixels);

}  // namespace haarvest::vips
