#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "haarvest/detect.h"

namespace cv {
class CascadeClassifier;
}

namespace haarvest {

/// OpenCV's own detector, on one thread so that its order is fixed.
class OpenCvPeer {
 public:
  /// Throws if OpenCV does not load the file.
  explicit OpenCvPeer(const std::filesystem::path& file);

  std::vector<OpenCvDetection> detect(GrayView picture, const OpenCvOptions& options) const;

 private:
  std::shared_ptr<cv::CascadeClassifier> classifier_;
};

std::ostream& operator<<(std::ostream& out, const OpenCvDetection& found);

}  // namespace haarvest
