#include "base/errors.h"
#include "classify/gabor.h"
#include "haarvest/features.h"
#include "propose/integral/window_source.h"

namespace haarvest {
namespace {

FeatureMatrix pixel_values(std::span<const GrayImage> images) {
  std::vector<FeatureMatrix::Column> columns;
  for (int y = 0; y < images.front().height(); ++y) {
    for (int x = 0; x < images.front().width(); ++x) {
      columns.push_back({.name = fmt::format("pixel {},{}", x, y)});
      for (const GrayImage& image : images) columns.back().values.push_back(image.row(y)[x]);
    }
  }
  return FeatureMatrix(std::move(columns));
}

}  // namespace

std::unique_ptr<FeatureSource> image_features(std::span<const GrayImage> images, ImageFeatures kind,
                                              const HaarOptions& haar) {
  if (images.empty()) fail("there are no images to take features of");
  const Size size = images.front().size();
  for (const GrayImage& image : images) {
    if (image.size() != size || image.empty()) {
      fail("the images must have one size, but there are {} and {}", to_text(size),
           to_text(image.size()));
    }
  }
  if (kind == ImageFeatures::kGabor)
    return std::make_unique<FeatureMatrix>(gabor_responses(images));
  if (kind == ImageFeatures::kPixels) return std::make_unique<FeatureMatrix>(pixel_values(images));
  const FeatureType type = kind == ImageFeatures::kLbp ? FeatureType::kLbp : FeatureType::kHaar;
  const std::vector<GrayView> views(images.begin(), images.end());
  return make_window_source(FeaturePool(size, type, haar), views, 0);
}

}  // namespace haarvest
