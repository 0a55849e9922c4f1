#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include "base/errors.h"
#include "base/files.h"
#include "base/text.h"
#include "haarvest/media.h"
#include "image/turned_box.h"
#include "media/mats.h"

namespace haarvest {
namespace {

cv::Mat upright(const cv::Mat& picture, const Crop& crop) {
  const Rect inside = intersect(crop.box, {0, 0, picture.cols, picture.rows});
  if (crop.angle == 0 && !inside.empty())
    return picture(cv::Rect(inside.x, inside.y, inside.width, inside.height));
  // From the crop's pixels to the picture's, both counted from the middle of the first.
  const double cosine = std::cos(radians(crop.angle));
  const double sine = std::sin(radians(crop.angle));
  const Point centre = centre_of(crop.box);
  const Point own{(crop.box.width - 1) / 2.0, (crop.box.height - 1) / 2.0};
  const cv::Matx23d map(cosine, -sine, centre.x - 0.5 - cosine * own.x + sine * own.y,  //
                        sine, cosine, centre.y - 0.5 - sine * own.x - cosine * own.y);
  cv::Mat turned;
  cv::warpAffine(picture, turned, map, {crop.box.width, crop.box.height},
                 cv::INTER_CUBIC | cv::WARP_INVERSE_MAP, cv::BORDER_REPLICATE);
  return turned;
}

void write_crops(const Layers& picture, std::span<const Crop> crops) {
  for (const Crop& crop : crops) {
    write_layers({.colour = upright(picture.colour, crop),
                  .profile = picture.profile,
                  .png_chunks = picture.png_chunks},
                 crop.file, OutputKind::kCutout);
  }
}

/// A patch has only a few means, for which eight bits of the region's own range are enough.
cv::Mat hidden_deep(const cv::Mat& picture, std::span<const Rect> regions, HidingStyle style) {
  for (const Rect& region : regions) {
    const Rect part = intersect(region, {0, 0, picture.cols, picture.rows});
    if (part.empty()) continue;
    cv::Mat patch = picture(cv::Rect(part.x, part.y, part.width, part.height));
    const double step = std::max(cv::norm(patch, cv::NORM_INF) / 255, 1.0);
    cv::Mat bytes;
    patch.convertTo(bytes, CV_8U, 1 / step);
    hide(bytes.data, part.size(), static_cast<std::ptrdiff_t>(bytes.step), bytes.channels(),
         std::array{Rect{0, 0, part.width, part.height}}, style);
    bytes.convertTo(patch, CV_16U, step);
  }
  return picture;
}

}  // namespace

void write_crops(const std::filesystem::path& source, std::span<const Crop> crops) {
  if (!crops.empty())
    write_crops(on_white(decode_for_copy(source, crops.front().file.extension().string())), crops);
}

void write_crops(const std::uint8_t* bgr, Size size, std::span<const Crop> crops) {
  write_crops(Layers{cv::Mat(size.height, size.width, CV_8UC3, const_cast<std::uint8_t*>(bgr))},
              crops);
}

bool can_copy_as(const std::string& extension) { return can_encode(extension); }

std::string hidden_copy(const std::filesystem::path& source, std::span<const Rect> regions,
                        HidingStyle style, const std::string& extension) {
  Layers own = decode_for_copy(source, extension);
  Layers flat = on_white(own);
  cv::Mat& shown = flat.colour;
  hide(shown.data, {shown.cols, shown.rows}, static_cast<std::ptrdiff_t>(shown.step),
       shown.channels(), regions, style);
  if (!own.deep.empty()) flat.colour = hidden_deep(own.deep, regions, style);
  if (!own.alpha.empty() && holds_alpha(extension)) {
    // Neither what lies under full transparency nor a region's outline in it may come along.
    cv::Mat kept = own.alpha > 0;
    for (const Rect& region : regions) {
      const Rect part = intersect(region, {0, 0, shown.cols, shown.rows});
      if (part.empty()) continue;
      kept(cv::Rect(part.x, part.y, part.width, part.height)) = 0;
      own.alpha(cv::Rect(part.x, part.y, part.width, part.height)) = 255;
    }
    own.colour.copyTo(shown, kept);
    flat.alpha = own.alpha;
  }
  const bool is_alike = lower_extension(source) == lower_case(extension);
  const Packing like = is_alike ? packing_of(source) : Packing{};
  return located(source.string(),
                 [&] { return encode_layers(flat, extension, OutputKind::kRedacted, like); });
}

void write_hidden(const std::filesystem::path& source, std::span<const Rect> regions,
                  HidingStyle style, const std::filesystem::path& file) {
  write_file(file, hidden_copy(source, regions, style, lower_extension(file)));
}

}  // namespace haarvest
