#pragma once

#include <functional>
#include <vector>

#include "haarvest/detect.h"

namespace haarvest {

/// A box that may hold an object, on its way from a proposer through the refiners and the merger.
struct Proposal {
  Rect box;  ///< In subpixels.
  /// A Haar or LBP cascade's strength, and otherwise log odds in 256ths, before calibration.
  double score = 0;
  int windows = 1;                ///< How many were merged into it.
  std::vector<int> class_scores;  ///< Log odds too, where a refiner tells classes apart.
  /// With deep channels, what each part of the model makes of it, from which the rest is blended.
  std::vector<Proposal> opinions;
};

/// A list for each of several proposers or branches.
using ProposalLists = std::vector<std::vector<Proposal>>;

/// Roots of boxes' areas, in pixels.
struct SizeRange {
  double least = 0;
  double greatest = 0;

  bool empty() const { return least > greatest; }
  bool holds(double size) const { return size >= least && size <= greatest; }
  bool operator==(const SizeRange&) const = default;
};

/// What one proposer tells another: objects of these sizes lie only near these boxes.
struct Cues {
  SizeRange sizes{1, 0};
  std::vector<Rect> boxes;  ///< In subpixels.
};

struct ScanRequest {
  /// Already checked. Proposers take no notice of the region, equalising, angles or threshold.
  const DetectOptions& options;
  Size frame;  ///< Of the whole picture, of which the one searched may be a part or a turned copy.
  /// If set, the picture is a turned one with empty corners, and only the boxes that this admits
  /// lie on the real picture.
  std::function<bool(const Rect&)> admits;
  ScanCounts* counts = nullptr;  ///< If set, the scan adds its costs.
};

}  // namespace haarvest
