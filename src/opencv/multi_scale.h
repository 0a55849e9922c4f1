#pragma once

#include <vector>

#include "propose/integral/scanner.h"

namespace haarvest {

/// cv::CascadeClassifier::detectMultiScale. Immutable. It borrows the model.
class MultiScaleDetector {
 public:
  explicit MultiScaleDetector(const IntegralCascade& model);

  /// The groups, cut to the picture. It takes no notice of the region, equalising or threads.
  std::vector<OpenCvDetection> detect(GrayView picture, const OpenCvOptions& options,
                                      ScanCounts* counts) const;

 private:
  const IntegralCascade& model_;
  Route chain_;  ///< OpenCV runs even a stage tree in file order.
  Scanner scanner_;
};

}  // namespace haarvest
