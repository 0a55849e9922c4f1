#pragma once

#include <memory>
#include <span>
#include <vector>

#include "haarvest/boost.h"
#include "haarvest/cascade.h"
#include "haarvest/image.h"

namespace haarvest {

/// Windows to be trained on, and images to be classified, are at most this long on a side.
inline constexpr int kMaxTrainingSide = 256;

/// In the order in which OpenCV's trainer enumerates them.
enum class HaarShape {
  kTwoAcross,
  kTwoDown,
  kThreeAcross,
  kThreeDown,
  kFourAcross,
  kFourDown,
  kChecker,
  kCentre,
  kTiltedTwoAcross,
  kTiltedTwoDown,
  kTiltedThreeAcross,
  kTiltedThreeDown,
  kTiltedFourAcross,
  kTiltedFourDown,
};

/// OpenCV's sets: Viola and Jones's five shapes, every upright shape, and every shape.
enum class HaarSet { kBasic, kCore, kAll };
std::vector<HaarShape> shapes_of(HaarSet set);

struct HaarOptions {
  std::vector<HaarShape> shapes = shapes_of(HaarSet::kBasic);
  bool free_middle = false;  ///< An upright three-bar feature's middle bar has its own width.
  /// Weigh that middle bar as opencv_traincascade does, so that brightness does not cancel. Its
  /// stage files assume this.
  bool opencv_weights = false;
};

enum class ImageFeatures { kHaar, kLbp, kGabor, kPixels };

/// Features of images that all have one size. Haar and LBP features are computed on demand from
/// integral images. The source does not refer to the images afterwards.
std::unique_ptr<FeatureSource> image_features(std::span<const GrayImage> images, ImageFeatures kind,
                                              const HaarOptions& haar = {});

}  // namespace haarvest
