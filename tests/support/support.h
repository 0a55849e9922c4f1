#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <functional>
#include <string>

#include "base/random.h"
#include "haarvest/cascade.h"
#include "haarvest/train.h"

namespace haarvest {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

std::ostream& operator<<(std::ostream& out, const Rect& box);

/// The real data, which lies outside the repository: in $HAARVEST_DATA, or else ../shared/data.
fs::path data_folder();
#define SKIP_WITHOUT(path) \
  if (!std::filesystem::exists(path)) GTEST_SKIP() << "needs " << (path)

inline const fs::path kStockFolder = "/usr/share/opencv4";

/// The message of the Error that `work` throws.
std::string error_from(const std::function<void()>& work);

/// Runs `check` once for each Highway target that was built and that this processor has.
void on_every_target(const std::function<void()>& check);

/// A property over RapidCheck's seeds, which a failure prints. Each run checks `count` of them.
void for_all_seeds(int count, const std::function<void(Random&)>& check);

GrayImage noise(Size size, Random& random);

/// A JPEG file's bytes, with an EXIF orientation from 1 to 8.
std::string with_orientation(std::string jpeg, int orientation);

struct CascadeKind {
  FeatureType type = FeatureType::kHaar;
  bool for_opencv = false;  ///< Otherwise with bins, carried totals and any least deviation too.
  int largest_side = 25;
  int least_stages = 2;  ///< With more, each rejects less.
};

/// Random features, trees and thresholds, of which each stage passes a fair share of windows.
/// Outputs are often round numbers, so that totals tie with thresholds.
IntegralCascade random_cascade(const CascadeKind& kind, Random& random);

/// Scenes of clutter, each with one sign.
std::vector<Scene> sign_scenes(int count, std::uint64_t seed);
std::vector<Scene> clutter_scenes(int count, std::uint64_t seed, Size size = {160, 120});
/// Sign scenes and backgrounds, and options that train on them in a second or so.
TrainingData sign_data();
TrainOptions quick_options(Method method);

/// A model of the sign, trained in a second or two.
Cascade sign_model();
/// Draws the sign, `side` pixels wide and turned clockwise, with its centre at (x, y).
void draw_sign(GrayImage& picture, double x, double y, int side, double degrees = 0);

/// A test with a folder of its own.
class InFolder : public testing::Test {
 protected:
  InFolder();
  ~InFolder() override;

  /// Writes a file in the folder, and gives its path.
  fs::path put(const std::string& name, std::string_view bytes) const;
  /// Only in a build with OpenCV.
  fs::path put_picture(const std::string& name, GrayView picture) const;
  std::string get(const std::string& name) const;

  const fs::path folder_;
};

}  // namespace haarvest
