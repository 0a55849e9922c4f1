#pragma once

#include <span>
#include <vector>

#include "detect/scanner.h"

namespace haarvest {

/// The memory that grows with the picture.
struct SearchBuffers {
  GrayImage equalized;
  GrayImage turned;
  Octaves octaves;
};

/// Our own search of one picture: every model at every angle, merged to one box per object.
struct Search {
  std::span<const Cascade> models;
  std::span<const Scanner> scanners;  ///< One for each model.
  const DetectOptions& options;
  SearchBuffers& buffers;
  ScanCounts* counts = nullptr;

  std::vector<Detection> run(GrayView picture) const;

 private:
  /// Each model's boxes for objects turned by `angle`, whatever their scores.
  std::vector<Detection> at_angle(GrayView picture, double angle) const;
};

}  // namespace haarvest
