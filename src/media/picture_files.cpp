#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include "base/errors.h"
#include "base/files.h"
#include "haarvest/media.h"
#include "media/codecs.h"
#include "media/mats.h"

namespace haarvest {
namespace {

namespace fs = std::filesystem;

GrayImage gray_of(const cv::Mat& picture) {
  const auto stride = static_cast<std::ptrdiff_t>(picture.step);
  if (picture.channels() == 1)
    return GrayImage(GrayView{picture.data, picture.cols, picture.rows, stride});
  return to_gray(picture.data, {picture.cols, picture.rows}, stride, ChannelOrder::kBgr);
}

cv::Mat displayed(PictureView picture) {
  if (!picture.has_colour()) return mat_of(picture);
  cv::Mat colour;
  cv::merge(std::vector{mat_of(picture), mat_of(picture.cr), mat_of(picture.cb)}, colour);
  cv::cvtColor(colour, colour, cv::COLOR_YCrCb2BGR);
  return colour;
}

}  // namespace

Layers on_white(Layers layers) {
  const cv::Mat alpha = std::exchange(layers.alpha, {});
  if (alpha.empty()) return layers;
  layers.colour = layers.colour.clone();
  const int channels = layers.colour.channels();
  for (std::size_t i = 0; i < layers.colour.total() * channels; ++i) {
    std::uint8_t& value = layers.colour.data[i];
    value = static_cast<std::uint8_t>(255 - ((255 - value) * alpha.data[i / channels] + 127) / 255);
  }
  return layers;
}

cv::Mat mat_of(GrayView picture) {
  return {picture.height, picture.width, CV_8U, const_cast<std::uint8_t*>(picture.pixels),
          static_cast<std::size_t>(picture.stride)};
}

cv::Mat read_displayed(const fs::path& file) { return on_white(decode_layers(file)).colour; }

void write_layers(const Layers& layers, const fs::path& file, OutputKind kind) {
  write_file(file, located(file.string(),
                           [&] { return encode_layers(layers, lower_extension(file), kind); }));
}

Picture read_picture(const fs::path& file, int shrink) {
  const Size whole = shrink > 1 ? read_picture_header(file).size : Size();
  Picture picture;
  if (shrink < kSizeOnly) {
    while (shrink > 1 && std::min(whole.width, whole.height) < 2 * shrink) shrink /= 2;
    const cv::Mat shown = on_white(decode_layers(file, shrink)).colour;
    picture = located(file.string(), [&]() -> Picture {
      if (shown.channels() == 1) return gray_of(shown);
      return to_picture(shown.data, {shown.cols, shown.rows},
                        static_cast<std::ptrdiff_t>(shown.step), ChannelOrder::kBgr);
    });
  }
  picture.shrink = shrink;
  if (shrink > 1) picture.unshrunk = whole;
  return picture;
}

Cutout read_cutout(const fs::path& file) {
  const Layers layers = decode_layers(file);
  GrayImage gray = gray_of(layers.colour);
  GrayImage alpha = layers.alpha.empty() ? GrayImage(gray.size(), 255) : gray_of(layers.alpha);
  return {std::move(gray), std::move(alpha)};
}

std::string encode_picture(PictureView picture, const std::string& extension) {
  return encode_layers({displayed(picture)}, extension, std::nullopt);
}

std::string encode_preview(PictureView picture) {
  return encode_layers({displayed(picture)}, ".jpg", std::nullopt, {.is_preview = true});
}

std::string png_copy_of(const fs::path& file) {
  return encode_layers(decode_for_copy(file, ".png"), ".png", std::nullopt);
}

void write_picture(PictureView picture, const fs::path& file, OutputKind kind) {
  write_layers({displayed(picture)}, file, kind);
}

bool can_write_picture(const fs::path& file) {
  const std::string extension = lower_extension(file);
  return extension == ".png" || extension == ".jpg" || extension == ".jpeg" ||
         extension == ".bmp" || extension == ".tif" || extension == ".tiff";
}

}  // namespace haarvest
