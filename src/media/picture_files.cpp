#include <fstream>
#include <opencv2/core.hpp>
#include <opencv2/imgcodecs.hpp>

#include "base/errors.h"
#include "base/files.h"
#include "haarvest/media.h"
#include "media/mats.h"

namespace haarvest {
namespace {

namespace fs = std::filesystem;

cv::Mat decode(const fs::path& file, int flags) {
  if (!std::ifstream(file)) {
    fail("{}: cannot open: {}", file.string(), std::generic_category().message(errno));
  }
  try {
    cv::Mat picture = cv::imread(file.string(), flags);
    if (picture.empty())
      fail("{}: is no picture, or a damaged one; replace it or remove it", file.string());
    return picture;
  } catch (const cv::Exception& error) {
    if (error.func.find("validateInputImageSize") != std::string::npos) {
      fail(
          "{}: is over the limit of 1,073 megapixels, or of 1,048,576 on a side; shrink it or cut "
          "it up",
          file.string());
    }
    fail("{}: cannot be decoded: {}", file.string(), error.err);
  }
}

struct Layers {
  cv::Mat colour;  ///< One channel or three.
  cv::Mat alpha;   ///< Empty if it is opaque.
};

Layers read_layers(const fs::path& file) {
  Layers layers{decode(file, cv::IMREAD_ANYCOLOR)};
  // OpenCV gives either the EXIF turn or the alpha channel, so formats that have one are read
  // again.
  const std::string extension = lower_extension(file);
  if (layers.colour.channels() == 1 || (extension != ".png" && extension != ".webp" &&
                                        extension != ".tif" && extension != ".tiff")) {
    return layers;
  }
  const cv::Mat stored = decode(file, cv::IMREAD_UNCHANGED);
  if (stored.channels() != 4 || stored.size() != layers.colour.size()) return layers;
  cv::Mat alpha;
  cv::extractChannel(stored, alpha, 3);
  alpha.convertTo(alpha, CV_8U, stored.depth() == CV_16U ? 1 / 257.0 : 1);
  if (cv::countNonZero(alpha < 255) > 0) layers.alpha = alpha;
  return layers;
}

GrayImage gray_of(const cv::Mat& picture) {
  const auto stride = static_cast<std::ptrdiff_t>(picture.step);
  if (picture.channels() == 1)
    return GrayImage(GrayView{picture.data, picture.cols, picture.rows, stride});
  return to_gray(picture.data, {picture.cols, picture.rows}, stride, ChannelOrder::kBgr);
}

std::string encode(const cv::Mat& picture, const std::string& extension) {
  std::vector<std::uint8_t> bytes;
  try {
    if (cv::imencode(extension, picture, bytes)) return {bytes.begin(), bytes.end()};
  } catch (const cv::Exception& error) {
    fail("cannot write this picture as '{}' ({}); use .png or .jpg", extension, error.err);
  }
  fail("cannot write this picture as '{}'; use .png", extension);
}

}  // namespace

cv::Mat mat_of(GrayView picture) {
  return {picture.height, picture.width, CV_8U, const_cast<std::uint8_t*>(picture.pixels),
          static_cast<std::size_t>(picture.stride)};
}

cv::Mat read_displayed(const fs::path& file) {
  Layers layers = read_layers(file);
  if (layers.alpha.empty()) return layers.colour;
  layers.colour.forEach<cv::Vec3b>([&](cv::Vec3b& pixel, const int* at) {
    const int alpha = layers.alpha.at<std::uint8_t>(at[0], at[1]);
    for (std::uint8_t& value : pixel.val)
      value = static_cast<std::uint8_t>(255 - ((255 - value) * alpha + 127) / 255);
  });
  return layers.colour;
}

void write_mat(const cv::Mat& picture, const fs::path& file) {
  write_file(file, located(file.string(), [&] { return encode(picture, lower_extension(file)); }));
}

GrayImage read_picture(const fs::path& file) { return gray_of(read_displayed(file)); }

Cutout read_cutout(const fs::path& file) {
  const Layers layers = read_layers(file);
  GrayImage gray = gray_of(layers.colour);
  GrayImage alpha = layers.alpha.empty() ? GrayImage(gray.size(), 255) : gray_of(layers.alpha);
  return {std::move(gray), std::move(alpha)};
}

std::string encode_picture(GrayView picture, const std::string& extension) {
  return encode(mat_of(picture), extension);
}

void write_picture(GrayView picture, const fs::path& file) { write_mat(mat_of(picture), file); }

bool can_write_picture(const fs::path& file) {
  const std::string extension = lower_extension(file);
  return extension == ".png" || extension == ".jpg" || extension == ".jpeg" ||
         extension == ".bmp" || extension == ".tif" || extension == ".tiff";
}

}  // namespace haarvest
